package method

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed *.go
var sources embed.FS

// engineFiles record and register rules, and state none. Their changes are for record.Numerics to mark.
var engineFiles = []string{"expressions.go", "recorder.go", "registry.go", "revision.go", "weights.go"}

// prose lists the fields that are only for people.
var prose = []string{"Title", "Rule", "Source", "Meaning"}

var ownDeclarations = sync.OnceValue(func() declarations { return readDeclarations(sources, registry) })

// Revision is a hash of the method's source: the statement that registers it, and all that this uses in the
// package. It is in a run's key, so an edit makes new runs. Comments, layout and prose are not in it.
func (m *Method) Revision() [sha256.Size]byte {
	if m.site.file == "" {
		panic(fmt.Sprintf("method %q must be registered by a file of runner/method", m.Name))
	}
	return m.revision()
}

// site is the line of the package that set off a method's registration.
type site struct {
	file string
	line int
}

func callersSite() (outermost site) {
	var callers [32]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	own, more := frames.Next()
	for more {
		var frame runtime.Frame
		frame, more = frames.Next()
		if path.Dir(frame.File) == path.Dir(own.File) && !slices.Contains(engineFiles, path.Base(frame.File)) {
			outermost = site{path.Base(frame.File), frame.Line}
		}
	}
	return outermost
}

// declarations holds source by the way that other source refers to it: as name, as .name for a Go method,
// and as "name" for a registered one.
type declarations map[string][]declaration

type declaration struct {
	tokens string
	uses   []string
}

func (all declarations) revision(name string) [sha256.Size]byte {
	reached := map[string]bool{}
	var follow func(names ...string)
	follow = func(names ...string) {
		for _, name := range names {
			for _, d := range all[name] {
				if !reached[d.tokens] {
					reached[d.tokens] = true
					follow(d.uses...)
				}
			}
		}
	}
	follow(strconv.Quote(name), ".Complete") // Complete gives the defaults that a method leaves out
	return sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Keys(reached)), "\n")))
}

func readDeclarations(files fs.FS, methods []*Method) declarations {
	all := declarations{}
	names, _ := fs.Glob(files, "*.go")
	for _, name := range names {
		if slices.Contains(engineFiles, name) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		f := sourceFile{name: name, positions: token.NewFileSet()}
		f.text, _ = fs.ReadFile(files, name)
		f.syntax, _ = parser.ParseFile(f.positions, name, f.text, 0) // it has compiled
		for _, node := range f.syntax.Decls {
			d := f.declaration(node)
			for _, declared := range declaredNames(node) {
				all[declared] = append(all[declared], d)
			}
			for _, m := range methods {
				if f.registers(node, m) {
					all[strconv.Quote(m.Name)] = f.registration(node, m, methods)
				}
			}
		}
	}
	return all
}

func declaredNames(node ast.Decl) (names []string) {
	if function, ok := node.(*ast.FuncDecl); ok && function.Recv != nil {
		return []string{"." + function.Name.Name}
	} else if ok {
		return []string{function.Name.Name}
	}
	for _, spec := range node.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}

type sourceFile struct {
	name      string
	text      []byte
	syntax    *ast.File
	positions *token.FileSet
}

func (f *sourceFile) registers(node ast.Node, m *Method) bool {
	return m.site.file == f.name &&
		f.positions.Position(node.Pos()).Line <= m.site.line && m.site.line <= f.positions.Position(node.End()).Line
}

// registration returns the declaration that registers m, without the statements that register only others.
func (f *sourceFile) registration(node ast.Decl, m *Method, methods []*Method) []declaration {
	function, ok := node.(*ast.FuncDecl)
	if !ok {
		return []declaration{f.declaration(node)}
	}
	var kept declaration
	for _, statement := range function.Body.List {
		registers := func(other *Method) bool { return f.registers(statement, other) }
		if registers(m) || !slices.ContainsFunc(methods, registers) {
			d := f.declaration(statement)
			kept.tokens, kept.uses = kept.tokens+d.tokens, append(kept.uses, d.uses...)
		}
	}
	return []declaration{kept}
}

func (f *sourceFile) declaration(node ast.Node) (d declaration) {
	textOf := func(node ast.Node) []byte {
		return f.text[node.Pos()-f.syntax.FileStart : node.End()-f.syntax.FileStart]
	}
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			if slices.Contains(prose, string(textOf(node.Key))) {
				copy(textOf(node.Value), strings.Repeat(" ", len(textOf(node.Value))))
				return false
			}
		case *ast.SelectorExpr:
			d.uses = append(d.uses, "."+node.Sel.Name)
			ast.Inspect(node.X, visit)
			return false
		case *ast.BasicLit:
			d.uses = append(d.uses, node.Value)
		case *ast.Ident:
			// The parser's own resolution tells locals apart well enough, and far sooner than go/types.
			if (node.Obj == nil || node.Obj == f.syntax.Scope.Lookup(node.Name)) && node.Name != "init" {
				d.uses = append(d.uses, node.Name)
			}
		}
		return true
	}
	ast.Inspect(node, visit)
	d.tokens = tokens(textOf(node))
	return d
}

// tokens spells out source without its comments and layout.
func tokens(source []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	var words []string
	for {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind.IsLiteral():
			words = append(words, literal)
			continue
		case kind == token.RBRACE || kind == token.RPAREN:
			// Whether a separator comes before these depends on where the lines break.
			if last := len(words) - 1; words[last] == "," || words[last] == ";" {
				words = words[:last]
			}
		}
		words = append(words, kind.String())
	}
}
