package db

import (
	"os"
	"path/filepath"
)

// Size estimates the bytes of disk that runs need, with so many series and values among them all.
func Size(runs, series, values int64) int64 {
	const perRun, perSeries = 260, 100
	// A value is 8 bytes, and SQLite's pages are about nine tenths full.
	return runs*perRun + series*perSeries + values*9
}

// FreeSpace returns the bytes that a file at path, which need not exist, can grow by.
func FreeSpace(path string) (int64, error) { return freeSpace(nearestExisting(path)) }

// nearestExisting returns the nearest folder above path that exists.
func nearestExisting(path string) string {
	for {
		folder := filepath.Dir(path)
		if _, err := os.Stat(folder); err == nil || folder == path {
			return folder
		}
		path = folder
	}
}

// networked reports whether a folder is on a network file system.
var networked = onNetwork
