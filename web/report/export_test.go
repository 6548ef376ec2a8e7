package report

// SetRunsPerBatch returns a function that undoes it.
func SetRunsPerBatch(count int) (restore func()) {
	before := runsPerBatch
	runsPerBatch = count
	return func() { runsPerBatch = before }
}
