package runner

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// savedRun is the content of a checkpoint.
type savedRun struct {
	Engine engine.Saved
	Seen   history
}

// save hands over all that is logged, with each live run's state.
func (a *activePack) save() error {
	updates := a.take(1)
	for i, run := range a.live {
		var state bytes.Buffer
		if err := gob.NewEncoder(&state).Encode(savedRun{a.pack.Save(run.lane), run.history}); err != nil {
			return err
		}
		updates[i].Checkpoint = &record.Checkpoint{Iteration: a.pack.Iteration, State: state.Bytes()}
	}
	return a.store.Write(updates)
}

func (a *activePack) resume(checkpoints []*record.Checkpoint) (err error) {
	saved := make([]savedRun, len(checkpoints))
	for lane, checkpoint := range checkpoints {
		err = cmp.Or(err, gob.NewDecoder(bytes.NewReader(checkpoint.State)).Decode(&saved[lane]))
		a.live[lane].history = saved[lane].Seen
		checkpoint.State = nil
	}
	if err != nil {
		return fmt.Errorf("reading the saved state of run %s: %w", a.live[0].key, err)
	}
	a.pack.Restore(len(saved), func(lane int) engine.Saved { return saved[lane].Engine })
	return nil
}
