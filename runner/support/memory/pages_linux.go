package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages must come before the memory is first touched.
func preferHugePages(data []float64) {
	const worthIt = 4 << 20
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), 8*len(data))
	if len(bytes) >= worthIt {
		// Only advice: the kernel may refuse it.
		_ = unix.Madvise(bytes[-uintptr(unsafe.Pointer(&bytes[0]))%uintptr(os.Getpagesize()):], unix.MADV_HUGEPAGE)
	}
}
