package db

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// Verdicts is how some runs fare at other tolerances than their own.
type Verdicts struct {
	runs       []Run
	goals      []record.Goal // of each run, with its own tolerance; without a Problem if it cannot be judged
	tolerances []float64
	settlings  []record.Settling // by run, then tolerance
}

// Rejudge reads the runs' stored gaps once, for all the tolerances.
func (d *DB) Rejudge(
	ctx context.Context, runs []Run, problems map[int64]*record.Problem, tolerances []float64,
) (*Verdicts, error) {
	if len(tolerances) == 0 {
		return nil, nil
	}
	v := &Verdicts{runs, goalsOf(runs, problems), tolerances, make([]record.Settling, len(runs)*len(tolerances))}
	return v, d.EachStretch(ctx, runs, record.Gap, func(i int, ticks []record.Tick, gaps []float64) {
		for k := 0; k < len(tolerances) && v.goals[i].Problem != nil; k++ {
			v.settlings[i*len(tolerances)+k].Add(v.goal(i, k), ticks, gaps)
		}
	})
}

func (v *Verdicts) goal(run, tolerance int) record.Goal {
	goal := v.goals[run]
	goal.Tolerance = v.tolerances[tolerance]
	return goal
}

// Apply gives the runs their outcomes and costs at one of the tolerances, by its index.
func (v *Verdicts) Apply(tolerance int) {
	for i := range v.runs {
		if v.goals[i].Problem != nil {
			v.settlings[i*len(v.tolerances)+tolerance].Judge(v.goal(i, tolerance), &v.runs[i].Summary)
		}
	}
}

func goalsOf(runs []Run, problems map[int64]*record.Problem) []record.Goal {
	type rules struct {
		Tolerance       float64
		StopAtTolerance bool `json:"stop_at_tolerance"`
	}
	goals := make([]record.Goal, len(runs))
	bySettings := map[string]rules{}
	for i, run := range runs {
		if run.Pending() {
			continue
		}
		own, known := bySettings[run.Settings]
		if !known {
			_ = json.Unmarshal([]byte(run.Settings), &own) // a run from outside may give these keys other meanings
			bySettings[run.Settings] = own
		}
		goals[i] = record.Goal{
			Problem: problems[run.ProblemID].StartingAt(run.InitialGap), Tolerance: own.Tolerance,
			Steps: run.Iterations, FirstArrival: own.StopAtTolerance && !run.External,
		}
	}
	return goals
}

// settleOldRuns gives format 1's runs the outcome and cost of settling, and withdraws the optima that they disprove.
func settleOldRuns(ctx context.Context, tx *sql.Tx) error {
	all, err := selectProblems(tx, ownDescription, "problems p")
	if err != nil {
		return err
	}
	problems := map[int64]*record.Problem{}
	for i, p := range all {
		problems[p.ID] = &all[i]
	}
	// No other run can have converged, or have got below the optimum.
	ids, err := column[int64](tx,
		`SELECT run_id FROM summaries WHERE iterations_to_tolerance NOT NULL AND outcome != 'diverged'`)
	if err != nil {
		return err
	}
	update, err := tx.Prepare(
		`UPDATE summaries SET outcome = ?, iterations_to_settle = ?, passes_to_settle = ? WHERE run_id = ?`)
	if err != nil {
		return err
	}
	defer update.Close()
	var disproving []int64
	for some := range slices.Chunk(ids, runsPerStatement) {
		runs, err := appendRuns(nil, tx, `planned_runs r`, `r.id`+inList, idList(some))
		if err != nil {
			return err
		}
		for i, goal := range goalsOf(runs, problems) {
			disproves, err := settleOldRun(ctx, tx, &runs[i], goal)
			if err != nil {
				return err
			}
			_, err = update.Exec(string(runs[i].Outcome), runs[i].IterationsToSettle, runs[i].PassesToSettle, runs[i].ID)
			if err != nil {
				return err
			}
			if disproves {
				disproving = append(disproving, runs[i].ID)
			}
		}
	}
	if err := withdrawOptima(tx, problemsOfRuns, idList(disproving)); err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE summaries SET ` + notConverged + ` WHERE outcome = 'converged' AND ` + optimumIsUnknown)
	return err
}

// settleOldRun leaves a run whose gaps are damaged with the outcome that it had. Its grid will compute it anew.
func settleOldRun(ctx context.Context, tx *sql.Tx, run *Run, goal record.Goal) (disproves bool, err error) {
	var settling record.Settling
	err = eachStretch(ctx, tx, []Run{*run}, record.Gap, func(_ int, p chunk.Points) {
		settling.Add(goal, p.Ticks, p.Values)
	})
	err = blame(err, run.ID, record.Gap)
	if errors.As(err, new(*DamagedError)) || err == nil && settling.Count == 0 {
		if run.Outcome == record.Converged {
			run.IterationsToSettle = run.IterationsToTolerance
			run.PassesToSettle = run.PassesToTolerance
		}
		return false, nil
	}
	settling.Judge(goal, &run.Summary)
	return settling.Disproves, err
}
