package memory

import (
	"fmt"
	"os"
	"syscall"
)

// fromResourceLimits takes off what is already mapped: Go reserves over a gigabyte of addresses at its start.
func fromResourceLimits() (uint64, error) {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return 0, err
	}
	var mapped, data, other uint64
	if _, err := fmt.Sscan(string(statm), &mapped, &other, &other, &other, &other, &data); err != nil {
		return 0, err
	}
	left := func(resource int, pages uint64) uint64 {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil {
			return 1 << 63
		}
		return limit.Cur - min(limit.Cur, pages*uint64(os.Getpagesize()))
	}
	return min(left(syscall.RLIMIT_AS, mapped), left(syscall.RLIMIT_DATA, data)), nil
}
