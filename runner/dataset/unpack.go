package dataset

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"tracker/runner/dataset/bunzip"
	"tracker/runner/mistake"
)

// unpack returns the file's content, whatever its compression.
func (f *file) unpack(ctx context.Context, handle *os.File) (io.Reader, error) {
	counted := &countedFile{file: handle}
	packed := bufio.NewReaderSize(counted, 1<<16)
	start, _ := packed.Peek(6) // an error comes again with the first read
	content := &guardedReader{ctx: ctx, name: f.name, packed: counted}
	info, err := handle.Stat()
	if err != nil {
		return nil, content.explain(err)
	}
	f.size = info.Size()
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		content.source, err = gzip.NewReader(packed)
	case bytes.HasPrefix(start, []byte("BZh")) && info.Mode().IsRegular():
		content.source = bunzip.NewReader(ctx, counted)
	case bytes.HasPrefix(start, []byte("BZh")):
		content.source = bzip2.NewReader(packed)
	case bytes.HasPrefix(start, []byte("\xfd7zXZ\x00")):
		content.source, err = xz.NewReader(bufio.NewReader(&xzGuard{source: packed, limit: windowLimit()}))
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(start, []byte("\x50\x2a\x4d\x18")):
		content.source, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(windowLimit())))
	default:
		if content.source = packed; info.Mode().IsRegular() {
			f.plain = handle
		}
		return content, nil
	}
	if err != nil {
		return nil, content.explain(err)
	}
	return content, nil
}

// countedFile counts the bytes read from a file.
type countedFile struct {
	file *os.File
	read atomic.Int64
}

func (c *countedFile) Read(buffer []byte) (int, error) {
	size, err := c.file.Read(buffer)
	c.read.Add(int64(size))
	return size, err
}

func (c *countedFile) ReadAt(buffer []byte, offset int64) (int, error) {
	size, err := c.file.ReadAt(buffer, offset)
	c.read.Add(int64(size))
	return size, err
}

// guardedReader stops at the limit and when its context ends, and explains its source's errors.
type guardedReader struct {
	ctx    context.Context
	name   string
	source io.Reader
	packed *countedFile
	read   int64
	err    error
}

func (g *guardedReader) Read(buffer []byte) (int, error) {
	if g.err == nil {
		g.err = g.ctx.Err()
	}
	if g.err != nil {
		return 0, g.err
	}
	size, err := g.source.Read(buffer)
	if g.read += int64(size); g.read > max(unpackAllowance, unpackGrowth*g.packed.read.Load()) {
		g.err = mistake.Errorf("%s: the file unpacks to more than the limit of %s and %d times its size; if it is real data, unpack it first",
			g.name, humanize.Bytes(unpackAllowance), unpackGrowth)
	} else if err != nil {
		g.err = g.explain(err)
	}
	return size, g.err
}

func (g *guardedReader) explain(err error) error {
	switch {
	case g.ctx.Err() != nil:
		return g.ctx.Err()
	case err == io.EOF:
		return err
	case errors.Is(err, errWindow), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return mistake.Errorf("%s: the file's header asks for more than the limit of %s of memory to unpack it; unpack it first, or compress it at a lower level",
			g.name, humanize.Bytes(uint64(windowLimit())))
	case cause(err) != err:
		return mistake.Errorf("cannot read the data file %s: %w", g.name, cause(err))
	}
	return damaged(g.name, err)
}

func damaged(name string, err error) error {
	return mistake.Errorf("%s is damaged or cut short (%v)", name, err)
}
