package ingest

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Token returns a token that is the same whenever this user serves the database at path, so that
// scripts go on logging across a restart. It derives from a secret in the user's own configuration
// folder: databases get copied and sent to others, and one's token must not open another.
func Token(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	secret, err := userSecret()
	if err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(path))
	return hex.EncodeToString(mac.Sum(nil)[:16]), nil
}

func userSecret() ([]byte, error) {
	folder, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "tracker", "secret")
	secret, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(secret) > 0 && isPrivate(path) {
		return secret, nil
	}
	// Writing over the file would keep its mode.
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	secret = []byte(rand.Text())
	return secret, os.WriteFile(path, secret, 0o600)
}

// isPrivate reports whether other users are kept from the file. On Windows its folder does that.
func isPrivate(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o077 == 0 || runtime.GOOS == "windows")
}
