//go:build linux || darwin

package db

import "golang.org/x/sys/unix"

func freeSpace(folder string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(folder, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), err
}

func onNetwork(folder string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(folder, &stat) == nil && isNetwork(&stat)
}
