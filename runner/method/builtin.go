package method

import (
	"embed"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// The files' names put the methods in order, from the simplest on.
//
//go:embed builtin/*.toml
var builtinFiles embed.FS

var builtins = sync.OnceValue(func() (all []*Method) {
	paths, _ := fs.Glob(builtinFiles, "builtin/*.toml")
	for _, path := range paths {
		text, _ := builtinFiles.ReadFile(path)
		m, err := Parse(string(text))
		if err != nil {
			panic(fmt.Sprintf("%s: %v", path, err))
		}
		all = append(all, m)
	}
	return all
})

// All returns the built-in methods.
func All() []*Method { return slices.Clone(builtins()) }

// Lookup returns the built-in method of that name, or nil.
func Lookup(name string) *Method {
	for _, m := range builtins() {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Parse compiles the Text of a definition. What users type is read by package grid, which places its mistakes.
func Parse(text string) (*Method, error) {
	var file struct {
		Method []struct {
			Definition
			Defaults map[string]any `toml:"parameters"`
		}
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	if len(file.Method) != 1 {
		return nil, fmt.Errorf("the text defines %d methods, not one", len(file.Method))
	}
	d := file.Method[0].Definition
	d.Text = text
	d.Parameters = map[string]float64{}
	d.ParameterFormulas = map[string]string{}
	for name, value := range file.Method[0].Defaults {
		switch value := value.(type) {
		case int64:
			d.Parameters[name] = float64(value)
		case float64:
			d.Parameters[name] = value
		default:
			d.Parameters[name] = math.NaN()
			d.ParameterFormulas[name] = fmt.Sprint(value)
		}
	}
	return Compile(d)
}
