package lanes

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages spares a wide state, whose columns are read at random, most of its page walks.
func preferHugePages(data []float64) {
	const worthIt = 4 << 20
	if bytes := unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 8*len(data)); len(bytes) >= worthIt {
		// Only advice: the kernel may refuse it.
		_ = unix.Madvise(bytes[-uintptr(unsafe.Pointer(&bytes[0]))%uintptr(os.Getpagesize()):], unix.MADV_HUGEPAGE)
	}
}
