package dataset

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"tracker/runner/support/mistake"
)

// unpack returns the file's content, whatever its compression.
func (f *file) unpack(ctx context.Context, source io.Reader) (_ io.Reader, err error) {
	packed := bufio.NewReaderSize(source, 1<<16)
	content := &guardedReader{ctx: ctx, file: f}
	start, early := packed.Peek(6)
	if early != nil && early != io.EOF {
		return nil, content.explain(early)
	}
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		content.source, err = gzip.NewReader(packed)
	case bytes.HasPrefix(start, []byte("BZh")):
		content.source = bzip2.NewReader(packed)
	case bytes.HasPrefix(start, []byte("\xfd7zXZ\x00")):
		content.source, err = xz.NewReader(bufio.NewReader(&xzGuard{source: packed, limit: windowLimit()}))
	case bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd")), bytes.HasPrefix(start, []byte("\x50\x2a\x4d\x18")):
		content.source, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(uint64(windowLimit())))
	default:
		content.source = packed
		return content, nil
	}
	f.whole = nil
	if err != nil {
		return nil, content.explain(err)
	}
	return content, nil
}

// checkUnpacked refuses content that is out of all proportion to the file.
func (f *file) checkUnpacked(bytes float64) error {
	if bytes <= max(unpackAllowance, unpackGrowth*float64(f.packed)) {
		return nil
	}
	return mistake.Errorf("%s: the file unpacks to more than the limit of %s and %d times its size; "+
		"if it is real data, unpack it first, or save it as CSV",
		f.name, humanize.Bytes(unpackAllowance), unpackGrowth)
}

// countedReader counts the bytes read.
type countedReader struct {
	source io.Reader
	read   *int64
}

func (c countedReader) Read(buffer []byte) (int, error) {
	size, err := c.source.Read(buffer)
	*c.read += int64(size)
	return size, err
}

// guardedReader stops at the limit and when its context ends, and explains its source's errors.
type guardedReader struct {
	ctx    context.Context
	file   *file
	source io.Reader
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
	g.read += int64(size)
	g.err = g.file.checkUnpacked(float64(g.read))
	if g.err == nil && err != nil {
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
	case errors.Is(err, errWindow), errors.Is(err, zstd.ErrWindowSizeExceeded),
		errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return mistake.Errorf("%s: the file's header asks for more than the limit of %s of memory to unpack it; "+
			"unpack it first, or compress it at a lower level",
			g.file.name, humanize.Bytes(uint64(windowLimit())))
	case cause(err) != err:
		return mistake.Errorf("cannot read the data file %s: %w", g.file.name, cause(err))
	}
	return damaged(g.file.name, err)
}

func damaged(name string, err error) error {
	return mistake.Errorf("%s is damaged or cut short (%v)", name, err)
}

// shielded runs a library's reader, which may panic on a damaged file.
func shielded(name string, read func() error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = damaged(name, fmt.Errorf("%v", failure))
		}
	}()
	if err := read(); err != nil {
		return damaged(name, err)
	}
	return nil
}
