package db

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"tracker/db/chunk"
	"tracker/runner/record"
)

const (
	queueBytes   = 48 << 20 // Write blocks while this much waits,
	queueUpdates = 12_000   // or this many, which take memory and time however short they are
	commitBytes  = 4 << 20  // a transaction starts once this much waits,
	commitDelay  = 250 * time.Millisecond
)

// parcel is the updates of one call of Write, encoded.
type parcel struct {
	buffer  []byte
	chunks  []packed
	updates []packedUpdate
	size    int
}

type packedUpdate struct {
	key       record.Key
	run       progress // with this update's chunks
	chunks    []packed
	iteration int64
	state     []byte // nil without a checkpoint
	summary   record.Summary
	ended     bool
	disproves bool
}

// parcels keeps buffers for reuse, which spares clearing and faulting in new memory.
var parcels = sync.Pool{New: func() any { return new(parcel) }}

func newParcel(updates []record.Update) (_ *parcel, err error) {
	const perChunk, perUpdate = 192, 256
	p := parcels.Get().(*parcel)
	p.size = 0
	for _, u := range updates {
		p.size += perUpdate
		for _, c := range u.Chunks {
			p.size += perChunk + 8*len(c.Values)
		}
		if u.Checkpoint != nil {
			p.size += len(u.Checkpoint.State)
		}
	}
	if cap(p.buffer) < p.size || cap(p.buffer) > 4*p.size {
		p.buffer = make([]byte, 0, p.size)
	}
	packer := packer{buffer: p.buffer[:0]}
	p.chunks = p.chunks[:0]
	p.updates = p.updates[:0]
	for _, u := range updates {
		from := len(p.chunks)
		for _, c := range u.Chunks {
			if p.chunks, err = packer.pack(p.chunks, c); err != nil {
				return nil, err
			}
		}
		out := packedUpdate{key: u.Run, chunks: p.chunks[from:]}
		if u.Summary != nil {
			out.summary = *u.Summary
			out.ended = true
			out.disproves = u.Disproves
		} else if u.Checkpoint != nil {
			from := len(packer.buffer)
			packer.buffer = chunk.Seal(append(packer.buffer, u.Checkpoint.State...), from)
			out.iteration = u.Checkpoint.Iteration
			out.state = packer.buffer[from:]
		}
		p.updates = append(p.updates, out)
	}
	p.buffer = packer.buffer
	return p, nil
}

// queue carries parcels from many goroutines to the one that commits them.
type queue struct {
	mutex   sync.Mutex
	changed sync.Cond
	owned   map[record.Key]*progress
	waiting []*parcel
	size    int
	updates int
	due     bool // the oldest parcel has waited for commitDelay
	taken   bool // some parcels are being committed
	closed  bool
	err     error
}

func newQueue() *queue {
	q := &queue{owned: map[record.Key]*progress{}}
	q.changed.L = &q.mutex
	return q
}

// change applies a change under the lock and wakes those who wait.
func (q *queue) change(apply func()) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	apply()
	q.changed.Broadcast()
}

func (q *queue) grant(runs map[record.Key]*progress) { q.change(func() { maps.Copy(q.owned, runs) }) }
func (q *queue) close()                              { q.change(func() { q.closed = true }) }
func (q *queue) committed()                          { q.change(func() { q.taken = false }) }
func (q *queue) fail(err error)                      { q.change(func() { q.err = err }) }

func (q *queue) put(p *parcel) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for (q.size >= queueBytes || q.updates >= queueUpdates) && q.err == nil {
		q.changed.Wait()
	}
	if q.err != nil {
		return q.err
	}
	if q.closed {
		return errors.New("the recorder is closed")
	}
	for i := range p.updates {
		u := &p.updates[i]
		run := q.owned[u.key]
		if run == nil {
			return fmt.Errorf("run %s is not this process's to write", u.key)
		}
		for _, c := range u.chunks {
			run.bytes += int64(len(c.data))
		}
		u.run = *run
		if u.ended {
			delete(q.owned, u.key)
		}
	}
	if len(q.waiting) == 0 {
		time.AfterFunc(commitDelay, func() { q.change(func() { q.due = len(q.waiting) > 0 }) })
	}
	q.waiting = append(q.waiting, p)
	q.size += p.size
	q.updates += len(p.updates)
	if q.size >= commitBytes {
		q.changed.Broadcast()
	}
	return nil
}

// take waits for a transaction's worth of parcels. It returns none once the queue is closed and empty.
func (q *queue) take() []*parcel {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.size < commitBytes && !q.due && !q.closed {
		q.changed.Wait()
	}
	count, size := 0, 0
	for ; count < len(q.waiting) && size < commitBytes; count++ {
		size += q.waiting[count].size
		q.updates -= len(q.waiting[count].updates)
	}
	taken := append([]*parcel(nil), q.waiting[:count]...)
	clear(q.waiting[:count])
	q.waiting = q.waiting[count:]
	q.size -= size
	q.due, q.taken = len(q.waiting) > 0, count > 0
	q.changed.Broadcast()
	return taken
}

// drain waits until all that is queued has been committed.
func (q *queue) drain() error {
	q.change(func() { q.due = len(q.waiting) > 0 })
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for (len(q.waiting) > 0 || q.taken) && q.err == nil {
		q.changed.Wait()
	}
	return q.err
}
