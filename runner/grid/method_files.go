package grid

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// readMethodFile takes in the methods of the file that a [[method]] names.
func (r *reader) readMethodFile(t *node) {
	n := t.get("file")
	for _, field := range t.items {
		if field != n {
			r.fail(field, "a [[method]] that names a file has no other key; put this one in %s", n)
		}
	}
	saved, read := r.methodFile(n)
	if !read {
		r.methodsDamaged = true
		return
	}
	file := &reader{path: n.text}
	if !filepath.IsAbs(n.text) && !strings.HasPrefix(n.text, "~/") {
		file.path = filepath.Join(filepath.Dir(r.path), n.text)
	}
	top := file.document(saved)
	tables := file.methodTables(top)
	if len(tables) == 0 && len(file.faults) == 0 {
		r.fail(n, "%s defines no method; 'tracker methods sgdm' prints one to start from", n)
	}
	for _, t := range tables {
		if t.has("file") {
			file.fail(t.get("file"), "a method's file cannot name another; name both in the grid")
			r.methodsDamaged = true
		} else {
			r.addMethod(file, t)
		}
	}
	r.methodsDamaged = r.methodsDamaged || len(tables) == 0 || top.damaged
	slices.SortStableFunc(file.faults, byLine)
	for _, f := range file.faults {
		r.faults = append(r.faults, fault{line: n.line, elsewhere: file.where(f.line), text: f.text})
	}
}

// methodFile returns the text of a method's file, or of the copy that was made with the grid's.
func (r *reader) methodFile(n *node) (text []byte, read bool) {
	var path string
	switch before := len(r.faults); {
	case len(r.methodFiles) == maxOwnMethods:
		r.fail(n, "a grid may name at most %d files of methods", maxOwnMethods)
		return nil, false
	case r.copied != "" && exists(MethodCopy(r.copied, len(r.methodFiles))):
		path = MethodCopy(r.copied, len(r.methodFiles))
	default:
		path = r.file(n)
		if len(r.faults) > before {
			return nil, false
		}
	}
	saved, err := readLimited(path)
	if err == nil && len(saved) > maxFileSize {
		err = fmt.Errorf("%s is too large to be a file of methods; is it a data file?", path)
	}
	if err == nil {
		text, err = decode(saved)
	}
	if err != nil {
		r.fail(n, "%v", err)
		return nil, false
	}
	r.methodFiles = append(r.methodFiles, string(text))
	return text, true
}

// MethodCopy is where ReadAs looks first for one of Grid.MethodFiles, beside a copy of the grid.
func MethodCopy(copied string, index int) string {
	return fmt.Sprintf("%s.method-%d.toml", strings.TrimSuffix(copied, ".toml"), index+1)
}

// methodTables returns the methods of a file that has nothing else: its [[method]] tables, or else its top level.
func (r *reader) methodTables(top *node) []*node {
	if len(top.items) == 0 {
		return nil
	}
	if !top.has("method") {
		top.key = "method"
		top.line = top.items[0].line
		return []*node{top}
	}
	for _, field := range top.items {
		if field.name != "method" {
			r.fail(field, "a file of methods has only [[method]] tables; put this under such a heading, or in the grid")
		}
	}
	return r.tables(top.get("method"), inMethod)
}
