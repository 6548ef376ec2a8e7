//go:build unix

package kernel

import "golang.org/x/sys/unix"

// mapExecutable copies code to pages of its own, which are never writable and executable at once.
// So macOS allows them without MAP_JIT, unless the program is signed for the hardened runtime.
func mapExecutable(code []byte) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(pages, code)
	flushInstructions(pages)
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmap(pages)
		return nil, err
	}
	return pages, nil
}

func unmap(pages []byte) { _ = unix.Munmap(pages) }
