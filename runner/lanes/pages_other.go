//go:build !linux

package lanes

func preferHugePages([]float64) {}
