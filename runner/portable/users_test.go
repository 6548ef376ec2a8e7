package portable

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// exempt are this package, and those that lead to no key and no stored value.
var exempt = []string{"portable", "starter", "theory"}

// exact lists the functions whose every bit is defined, in the libraries where some are not.
var exact = map[string]string{
	"math": "Abs Ceil Copysign FMA Float32bits Float32frombits Float64bits Float64frombits Floor Frexp Inf IsInf " +
		"IsNaN Ldexp Max Min Mod Modf NaN Nextafter Pow10 Round RoundToEven Signbit Sqrt Trunc",
	"gonum.org/v1/gonum/floats": "Add AddConst AddTo Div DivTo Equal HasNaN Max MaxIdx Min MinIdx Mul MulTo Scale " +
		"ScaleTo Sub SubTo",
}

func TestTheRunnerUsesNothingThatDependsOnTheProcessor(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains(exempt, entry.Name()):
			return filepath.SkipDir
		case filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err == nil {
			for _, use := range inexactUses(file) {
				t.Errorf("%s: this rounds differently on different processors; use package portable",
					files.Position(use.Pos()))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestInexactUsesAreFound(t *testing.T) {
	const source = `package p
		import ("math"; "gonum.org/v1/gonum/mat"; f "gonum.org/v1/gonum/floats")
		var _ = []any{math.Exp(1), math.Log, f.Dot, random.NormFloat64(), math.Sqrt(math.Pi), f.Add, math.MaxInt32}`
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	found := len(inexactUses(file))
	if found != 5 {
		t.Errorf("found %d, want 5", found)
	}
}

func inexactUses(file *ast.File) (uses []ast.Node) {
	allowed := map[string][]string{} // by the package's name in this file
	for _, imported := range file.Imports {
		library, _ := strconv.Unquote(imported.Path.Value)
		name := path.Base(library)
		if imported.Name != nil {
			name = imported.Name.Name
		}
		if exact[library] != "" {
			allowed[name] = strings.Fields(exact[library])
		} else if library == "math/cmplx" || strings.HasPrefix(library, "gonum.org/") {
			uses = append(uses, imported)
		}
	}
	for node := range ast.Preorder(file) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if !isSelector {
			continue
		}
		name := selector.Sel.Name
		library, isName := selector.X.(*ast.Ident)
		unlisted := isName && allowed[library.Name] != nil && !slices.Contains(allowed[library.Name], name)
		if unlisted && !constant.MatchString(name) || name == "NormFloat64" || name == "ExpFloat64" {
			uses = append(uses, selector)
		}
	}
	return uses
}

var constant = regexp.MustCompile(`^((Max|Min|SmallestNonzero)(Int|Uint|Float)\d*|E|Pi|Phi|Sqrt2|Ln2|Ln10|Log2E)$`)
