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
func (f *activePack) save() error {
	updates := f.take(1)
	for i, run := range f.live {
		var state bytes.Buffer
		if err := gob.NewEncoder(&state).Encode(savedRun{f.pack.Save(run.lane), run.history}); err != nil {
			return err
		}
		updates[i].Checkpoint = &record.Checkpoint{Iteration: f.pack.Iteration, State: state.Bytes()}
	}
	return f.store.Write(updates)
}

func (f *activePack) resume(checkpoints []*record.Checkpoint) (err error) {
	saved := make([]savedRun, len(checkpoints))
	for lane, checkpoint := range checkpoints {
		err = cmp.Or(err, gob.NewDecoder(bytes.NewReader(checkpoint.State)).Decode(&saved[lane]))
		f.live[lane].history, checkpoint.State = saved[lane].Seen, nil
	}
	if err != nil {
		return fmt.Errorf("reading the saved state of run %s: %w", f.live[0].key, err)
	}
	f.pack.Restore(len(saved), func(lane int) engine.Saved { return saved[lane].Engine })
	return nil
}
