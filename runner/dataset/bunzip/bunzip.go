// Package bunzip runs compress/bzip2 on all cores. A bzip2 file is a chain of independent blocks,
// each behind a 48-bit mark that may start at any bit; cut out and wrapped, a block is a file itself.
//
// The libraries that do this build their search tables at start-up, which would slow every command.
package bunzip

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"io"
	"math"
	"runtime"
)

// readAhead bounds what a worker unpacks before it is asked for. A block of runs can reach 45 MB.
const readAhead = 2 << 20

type reader struct {
	ctx       context.Context
	stop      context.CancelFunc
	file      io.ReaderAt
	blocks    chan chan io.Reader
	whole     bool // once blocks is closed: they were all of a sound file
	current   io.Reader
	serial    bool
	delivered int64
}

// NewReader unpacks a bzip2 file. Its goroutines end with the file or with ctx.
func NewReader(ctx context.Context, file io.ReaderAt) io.Reader {
	r := &reader{ctx: ctx, file: file, blocks: make(chan chan io.Reader, min(runtime.GOMAXPROCS(0), 16)), current: bytes.NewReader(nil)}
	ctx, r.stop = context.WithCancel(ctx)
	go func() {
		defer close(r.blocks)
		r.whole = split(r.fromStart(), func(block []byte) bool {
			unpacked := make(chan io.Reader, 1)
			select {
			case r.blocks <- unpacked:
				go func() { unpacked <- unpack(block) }()
				return true
			case <-ctx.Done():
				return false
			}
		})
	}()
	return r
}

func (r *reader) fromStart() io.Reader { return io.NewSectionReader(r.file, 0, math.MaxInt64) }

// unpack returns a block's content, or nil if the block is not sound.
func unpack(block []byte) io.Reader {
	rest := bzip2.NewReader(bytes.NewReader(block))
	start := bytes.NewBuffer(make([]byte, 0, 1<<20))
	switch _, err := io.CopyN(start, rest, readAhead); err {
	case io.EOF:
		return start
	case nil:
		return io.MultiReader(start, rest)
	}
	return nil
}

func (r *reader) Read(buffer []byte) (int, error) {
	for {
		size, err := r.current.Read(buffer)
		if r.delivered += int64(size); r.serial || err != io.EOF {
			return size, err
		} else if size > 0 {
			return size, nil
		}
		if next, more := <-r.blocks; more {
			if r.current = <-next; r.current != nil {
				continue
			}
		} else if r.whole {
			r.stop()
			return 0, io.EOF
		}
		if err := r.goOnSerially(); err != nil {
			return 0, err
		}
	}
}

// goOnSerially leaves the verdict to the plain decoder: the file may be damaged, or a mark may have
// turned up inside a block by chance.
func (r *reader) goOnSerially() error {
	r.stop()
	r.current, r.serial = bzip2.NewReader(bufio.NewReader(r.fromStart())), true
	for left := r.delivered; left > 0 && r.ctx.Err() == nil; left -= readAhead {
		if _, err := io.CopyN(io.Discard, r.current, min(left, readAhead)); err == io.EOF {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
	return r.ctx.Err()
}
