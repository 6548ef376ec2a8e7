package bunzip

import (
	"bytes"
	"compress/bzip2"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// streams holds three streams: one of several blocks, an empty one, and one block of 5 MB.
func streams(t *testing.T) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/streams.bz2")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func agree(t *testing.T, file []byte) *reader {
	t.Helper()
	want, wantErr := io.ReadAll(bzip2.NewReader(bytes.NewReader(file)))
	r := NewReader(t.Context(), bytes.NewReader(file))
	got, err := io.ReadAll(r)
	if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes and %v, but compress/bzip2 gives %d and %v", len(got), err, len(want), wantErr)
	}
	return r.(*reader)
}

func TestSoundFileIsUnpackedInParallel(t *testing.T) {
	if r := agree(t, streams(t)); r.serial || r.delivered < 5e6 {
		t.Errorf("serial: %v, after %d bytes", r.serial, r.delivered)
	}
}

func TestSerialDecoderTakesOverMidway(t *testing.T) {
	file := streams(t)
	r := NewReader(t.Context(), bytes.NewReader(file)).(*reader)
	start := make([]byte, 250_000)
	if _, err := io.ReadFull(r, start); err != nil {
		t.Fatal(err)
	}
	if err := r.goOnSerially(); err != nil {
		t.Fatal(err)
	}
	rest, err := io.ReadAll(r)
	want, _ := io.ReadAll(bzip2.NewReader(bytes.NewReader(file)))
	if err != nil || !bytes.Equal(append(start, rest...), want) {
		t.Errorf("the content differs after the change of decoder (%v)", err)
	}
}

func TestDamageIsJudgedAsByThePlainDecoder(t *testing.T) {
	file := streams(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 3, 4, 9, 14, len(file) / 2, len(file) - 10, len(file) - 1} {
		agree(t, file[:size])
	}
	agree(t, append(slices.Clone(file), "more"...))
	for range 8 {
		damaged := slices.Clone(file)
		damaged[random.IntN(len(file))] ^= 1 << random.IntN(8)
		agree(t, damaged)
	}
}
