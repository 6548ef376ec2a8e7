package db

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func freeSpace(folder string) (int64, error) {
	name, err := windows.UTF16PtrFromString(folder + `\`)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return int64(free), err
}

func onNetwork(folder string) bool {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(folder) + `\`)
	return err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE
}
