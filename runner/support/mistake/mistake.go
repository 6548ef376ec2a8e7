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

// OfKind is Errorf for a mistake that errors.Is takes for kind, whose own text is left out.
func OfKind(kind error, format string, args ...any) error {
	return mistake{kindError{fmt.Sprintf(format, args...), kind}}
}

type kindError struct {
	message string
	kind    error
}

func (e kindError) Error() string { return e.message }
func (e kindError) Unwrap() error { return e.kind }

// Is reports whether err is or wraps a mistake.
func Is(err error) bool { return errors.As(err, &mistake{}) }
