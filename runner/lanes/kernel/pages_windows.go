package kernel

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapExecutable copies code to pages of its own, which are never writable and executable at once.
func mapExecutable(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	pages := unsafe.Slice(*(**byte)(unsafe.Pointer(&start)), size)
	copy(pages, code)
	if err := windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, new(uint32)); err != nil {
		unmap(pages)
		return nil, err
	}
	_, _, _ = flushInstructionCache.Call(uintptr(windows.CurrentProcess()), start, size)
	return pages, nil
}

func unmap(pages []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&pages[0])), 0, windows.MEM_RELEASE)
}
