package db

import "testing"

// SetWALLimit lets a test reach the limit with little data.
func SetWALLimit(t *testing.T, limit int64) { set(t, &walLimit, limit) }

// PretendNetwork makes every folder look like one on a network file system.
func PretendNetwork(t *testing.T) { set(t, &networked, func(string) bool { return true }) }

func set[T any](t *testing.T, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}
