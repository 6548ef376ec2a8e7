package db

import "golang.org/x/sys/unix"

func isNetwork(stat *unix.Statfs_t) bool { return stat.Flags&unix.MNT_LOCAL == 0 }
