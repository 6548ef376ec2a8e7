package wholefile

import (
	"io/fs"
	"os"
)

// Windows neither deletes nor renames a file that is open.

func hold(*os.File) {}

func removeUnlessHeld(path string) { os.Remove(path) }

func rename(file *os.File, target string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}

// copyPermissions leaves the file those that it inherits from its folder.
func copyPermissions(*os.File, fs.FileInfo) {}
