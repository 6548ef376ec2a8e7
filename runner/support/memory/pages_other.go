//go:build !linux

package memory

func preferHugePages([]float64) {}
