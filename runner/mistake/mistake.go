// Package mistake marks the errors that a user can mend: a wrong call or a wrong input.
package mistake

import (
	"errors"
	"fmt"
)

type mistake struct{ error }

func (m mistake) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for a mistake. The message names the place and the cause.
func Errorf(format string, args ...any) error { return mistake{fmt.Errorf(format, args...)} }

// Is reports whether err is or wraps a mistake.
func Is(err error) bool { return errors.As(err, &mistake{}) }
