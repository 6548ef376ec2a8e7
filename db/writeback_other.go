//go:build !linux

package db

// writeback does nothing here: only Linux takes a hint to start writing a file to disk.
type writeback struct{ path string }

func (*writeback) start()   {}
func (*writeback) close()   {}
func (*writeback) abandon() {}
