package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"tracker/runner/record"
)

// Recorder stores the runs that one process computes for an experiment.
type Recorder struct {
	Name string // that the database gave the experiment

	db           *DB
	ownerID      int64
	provenanceID int64
	unlock       func()
	queue        *queue
	done         chan struct{}
	close        func() error
}

// patience is how long a recorder's write waits for another process after Ctrl-C.
const patience = 5 * time.Second

// writeRegardless is write for what must be stored even though ctx has ended, unless the file stays locked.
func (d *DB) writeRegardless(ctx context.Context, do func(*sql.Tx) error) error {
	lasting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(patience, giveUp) })()
	return d.write(lasting, do)
}

// Record makes the grid's experiment hold exactly these runs, beside any from outside, and returns the
// recorder that stores their results. If another file has the name, the experiment gets one of its own.
// It may range over runs more than once.
func (d *DB) Record(
	ctx context.Context, e record.Experiment, problems []record.Problem, runs iter.Seq[record.Run], by record.Provenance,
) (*Recorder, error) {
	e.Path = resolveFolder(e.Path)
	digest, rules := survey(runs)
	plan := &plan{e, problems, runs, digest, rules, time.Now()}
	r := &Recorder{db: d, unlock: func() {}, queue: newQueue(), done: make(chan struct{})}
	err := d.write(ctx, func(tx *sql.Tx) error {
		r.unlock()
		experimentID, err := d.storeGrid(ctx, tx, plan)
		if err != nil {
			return err
		}
		if r.Name, err = experimentName(tx, experimentID); err != nil {
			return err
		}
		if r.provenanceID, err = storeProvenance(tx, by); err != nil {
			return err
		}
		return r.becomeOwner(tx, experimentID)
	})
	if err != nil {
		r.unlock()
		return nil, err
	}
	go r.commitAll(ctx)
	r.close = sync.OnceValue(func() error {
		r.queue.close()
		<-r.done
		// Without this, as on a full disk or a file that stays locked, the missing lock frees the claims all the same.
		if !errors.Is(r.queue.err, context.Canceled) {
			_ = d.writeRegardless(ctx, func(tx *sql.Tx) error { return dropOwner(tx, r.ownerID) })
		}
		r.unlock()
		return r.queue.err
	})
	return r, nil
}

// storeGrid stores a plan that is about to be run, and returns its experiment.
func (d *DB) storeGrid(ctx context.Context, tx *sql.Tx, plan *plan) (id int64, err error) {
	if _, err := d.buryOwners(tx); err != nil {
		return 0, err
	}
	id, err = d.earlierVersion(tx, plan)
	if err == nil && id == 0 {
		id, err = experimentForGrid(tx, plan.Name, plan.Path)
	}
	if err != nil {
		return 0, err
	}
	planner, err := newPlanner(tx, plan.problems)
	if err != nil {
		return 0, err
	}
	if err := d.storePlan(ctx, planner, id, plan); err != nil {
		return 0, err
	}
	return id, bringOutsideRuns(tx, id, false)
}

func (r *Recorder) becomeOwner(tx *sql.Tx, experimentID int64) error {
	err := tx.QueryRow(`INSERT INTO owners (experiment_id) VALUES (?) RETURNING id`, experimentID).Scan(&r.ownerID)
	if err != nil {
		return err
	}
	release, err := r.db.holdLock(r.ownerID)
	if err == nil {
		r.unlock = sync.OnceFunc(release)
	}
	return err
}

// Write queues updates of claimed runs, which will commit together. It keeps nothing of the
// caller's, blocks while the queue is full, and returns the error of any earlier commit.
func (r *Recorder) Write(updates []record.Update) error {
	p, err := newParcel(updates)
	if err != nil {
		return err
	}
	return r.queue.put(p)
}

// Experiment names the experiment that holds the recorder's runs. That changes if an edit of its grid is run meanwhile.
func (r *Recorder) Experiment(ctx context.Context) (string, error) {
	return readValue(ctx, r.db, func(tx *sql.Tx) (name string, err error) {
		err = tx.QueryRow(`SELECT name FROM owners o JOIN experiments e ON e.id = experiment_id WHERE o.id = ?`,
			r.ownerID).Scan(&name)
		return name, r.explainLoss(err)
	})
}

// explainLoss says why a query found no row for the recorder in owners.
func (r *Recorder) explainLoss(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s was deleted, so another process has taken over these runs", r.db.lockPath(r.ownerID))
	}
	return err
}

// Flush commits what is queued. The runs cannot be removed until Close.
func (r *Recorder) Flush() error { return r.queue.drain() }

// Close commits what is queued and gives up the claims.
func (r *Recorder) Close() error { return r.close() }

func (r *Recorder) commitAll(ctx context.Context) {
	defer close(r.done)
	for taken := r.queue.take(); len(taken) > 0; taken = r.queue.take() {
		if err := r.db.writeRegardless(ctx, func(tx *sql.Tx) error { return r.insert(tx, taken) }); err != nil {
			r.queue.fail(err)
			return
		}
		for _, p := range taken {
			parcels.Put(p)
		}
		r.queue.committed()
	}
}

func (r *Recorder) insert(tx *sql.Tx, taken []*parcel) error {
	err := tx.QueryRow(`SELECT id FROM owners WHERE id = ?`, r.ownerID).Scan(new(int64))
	if err != nil {
		return r.explainLoss(err)
	}
	chunks := newChunkInserter(tx)
	summaries := newSummaryInserter(tx)
	var ended, disproving []int64
	for _, p := range taken {
		for i := range p.updates {
			u := &p.updates[i]
			for _, c := range u.chunks {
				if err := addChunk(chunks, u.run.id, c); err != nil {
					return err
				}
			}
			if u.ended {
				if err := addSummary(summaries, u.run.id, r.provenanceID, u.run.bytes, &u.summary); err != nil {
					return err
				}
				ended = append(ended, u.run.id)
			}
			if u.disproves {
				disproving = append(disproving, u.run.id)
			}
			if u.state != nil {
				_, err := tx.Exec(`INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?)`,
					u.run.id, u.iteration, u.run.bytes, u.state)
				if err != nil {
					return err
				}
			}
		}
	}
	if err := chunks.flush(); err != nil {
		return err
	}
	if err := summaries.flush(); err != nil {
		return err
	}
	if err := checkOptima(tx, ended, disproving); err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM checkpoints WHERE run_id IN (SELECT value FROM json_each(?))`, idList(ended))
	return err
}
