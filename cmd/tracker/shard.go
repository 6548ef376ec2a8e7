package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// shard is the value of --shard. A count of 0 means the whole grid.
type shard struct{ index, count int }

const mostShards = 100_000

func (s *shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > mostShards {
		return errors.New("expected I/N with I from 0 to N − 1 and N at most 100,000, such as 0/4")
	}
	s.index, s.count = index, count
	return nil
}

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

func (s *shard) Type() string { return "I/N" }

// beside names the shard's database after the main one.
func (s *shard) beside(database string) string {
	extension := filepath.Ext(database)
	return fmt.Sprintf("%s.shard-%d-of-%d%s", strings.TrimSuffix(database, extension), s.index, s.count, extension)
}
