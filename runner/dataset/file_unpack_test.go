package dataset

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"runtime/debug"
	"testing"
)

func TestAHeaderCannotDemandMoreMemoryThanTheLimit(t *testing.T) {
	dataLimit() // adopts the system's limit, which the next line lowers
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))

	const blockStart, fourGigabytes = 12, 40
	sound := fixture(t, "clean.libsvm.xz")
	greedy := []byte(sound)
	header := greedy[blockStart:][:4*int(greedy[blockStart])]
	header[bytes.LastIndex(header, []byte("\x21\x01"))+2] = fourGigabytes
	binary.LittleEndian.PutUint32(greedy[blockStart+len(header):], crc32.ChecksumIEEE(header))

	load(t, Source{Data: save(t, "twice.libsvm.xz", sound+sound)})
	for name, content := range map[string]string{
		"first.xz":   string(greedy),
		"later.xz":   sound + string(make([]byte, 4092)) + string(greedy),
		"window.zst": "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00",             // a window of 2 GiB
		"whole.zst":  "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x80\x01\x00\x00", // one segment of 2 GiB
	} {
		wantRefusal(t, Source{Data: save(t, name, content)}, "memory to unpack it")
	}
}
