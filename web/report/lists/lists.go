// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"fmt"
	"slices"
	"strings"
)

// Brief lists names for a message.
func Brief(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// Map applies f to each item.
func Map[T, U any](list []T, f func(T) U) []U {
	result := make([]U, len(list))
	for i, item := range list {
		result[i] = f(item)
	}
	return result
}

// Filter returns the items to keep in a new slice, which is nil if there are none.
func Filter[T any](list []T, keep func(T) bool) (result []T) {
	for _, item := range list {
		if keep(item) {
			result = append(result, item)
		}
	}
	return result
}

// Include appends an item that a short list lacks.
func Include[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
