package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracker/runner/grid"
)

const projectRoot = "../.."

// manualGrid stands in for the reader's grid.toml, and is small.
const manualGrid = `passes = 5
seeds = 2
confirm = 3
tolerance = 0.5
[[problem]]
name = "ridge"
model = "linear"
rows = 30
features = 4
l2 = 0.01
[[sweep]]
methods = ["sgd", "sgdm", "sppa", "sppam", "svrg", "katyusha"]
eta = [0.01, 0.1]
beta = [0, 0.5]
`

// eachPage runs a test on the README and on each page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, page, text string)) {
	pages, _ := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	top, _ := filepath.Glob(filepath.Join(projectRoot, "*.md"))
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	for _, path := range append(top, pages...) {
		page, _ := filepath.Rel(projectRoot, path)
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			test(t, page, readText(t, path))
		})
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// captures returns the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// block is a fenced block of a page. Its header is the language, and may go on to say what the reader does with it:
// "toml > FILE" is saved, "toml >> FILE" is appended, and "diff FILE" is applied.
type block struct {
	header []string
	text   string
}

func (b block) isShell() bool { return b.header[0] == "sh" || b.header[0] == "console" }

func pageBlocks(t *testing.T, page string) (blocks []block) {
	fenced := regexp.MustCompile("(?ms)^```(\\w[^\n]*)\n(.*?)^```")
	for _, match := range fenced.FindAllStringSubmatch(readText(t, filepath.Join(projectRoot, page)), -1) {
		blocks = append(blocks, block{strings.Fields(match[1]), match[2]})
	}
	return blocks
}

// codeBlocks returns the fenced blocks of one language in a file of the project.
func codeBlocks(t *testing.T, page, language string) (texts []string) {
	for _, b := range pageBlocks(t, page) {
		if b.header[0] == language {
			texts = append(texts, b.text)
		}
	}
	return texts
}

// editFile does to a file in dir what the block's header says, if anything.
func (b block) editFile(t *testing.T, dir string) {
	t.Helper()
	if len(b.header) == 1 {
		return
	}
	name, text := b.header[len(b.header)-1], b.text
	switch {
	case b.header[0] == "diff":
		before := strings.Join(captures(`(?m)^[- ](.*)`, b.text), "\n")
		after := strings.Join(captures(`(?m)^[+ ](.*)`, b.text), "\n")
		text = readText(t, filepath.Join(dir, name))
		if n := strings.Count(text, before); n != 1 {
			t.Fatalf("%s has %q %d times", name, before, n)
		}
		text = strings.Replace(text, before, after, 1)
	case b.header[1] == ">>":
		text = readText(t, filepath.Join(dir, name)) + "\n" + b.text
	}
	writeFile(t, dir, name, text)
}

func withoutBlocks(text string) string {
	return regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(text, "")
}

func TestManualGrids(t *testing.T) {
	eachPage(t, func(t *testing.T, page, _ string) {
		dir := t.TempDir()
		for _, block := range codeBlocks(t, page, "toml") {
			switch {
			case !strings.Contains(block, "[[problem]]") || !strings.Contains(block, "[[sweep]]"):
			case len(captures(`(?m)^(data) *=`, block)) > 0: // the file is the reader's own
				if _, err := grid.Parse("grid.toml", []byte(block)); err != nil {
					t.Error(err)
				}
			default:
				writeFile(t, dir, "grid.toml", block)
				tracker(t, dir, "run", "grid.toml", "--dry-run")
			}
		}
	})
}

// shellWords splits a command line, up to a comment, pipe or redirection.
func shellWords(line string) (words []string) {
	for _, word := range captures(`("[^"]*"|'[^']*'|\S+)`, line) {
		if strings.ContainsAny(word[:1], "#|>&") {
			break
		}
		if strings.ContainsAny(word[:1], `"'`) {
			word = strings.Trim(word, word[:1])
		}
		words = append(words, word)
	}
	return words
}

// manualCalls returns the arguments of each call of tracker in a page's shell blocks.
func manualCalls(t *testing.T, page string) (calls [][]string) {
	for _, b := range pageBlocks(t, page) {
		calls = append(calls, b.calls()...)
	}
	return calls
}

func (b block) calls() (calls [][]string) {
	if !b.isShell() {
		return nil
	}
	script := strings.ReplaceAll(b.text, "\\\n", " ")
	for _, line := range captures(`(?m)^(?:\$ )?(?:\w+=\S+ )*(?:go run \./cmd/)?tracker +(\S.*)`, script) {
		calls = append(calls, shellWords(line))
	}
	return calls
}

func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	eachPage(t, func(t *testing.T, page, text string) {
		calls := manualCalls(t, page)
		for _, mention := range captures("`tracker ([a-z-][^`]*)`", withoutBlocks(text)) {
			calls = append(calls, shellWords(mention))
		}
		flags := map[string][]string{}
		for _, args := range calls {
			name := args[0]
			if flags[name] == nil {
				flags[name] = captures(`(?m)^ +(?:-\w, )?(--[\w-]+)`, tracker(t, ".", name, "--help").stdout)
			}
			for _, arg := range args {
				if arg == "--" {
					break
				}
				if flag, _, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "--") && !slices.Contains(flags[name], flag) {
					t.Errorf("tracker %s has no flag %s", name, flag)
				}
			}
		}
	})
}

// TestManualCommands saves each page's files and types its commands, in a folder that has a finished grid.
func TestManualCommands(t *testing.T) {
	eachPage(t, func(t *testing.T, page, _ string) {
		hasOwnTest := slices.Contains([]string{sqlManual, firstStudy}, filepath.ToSlash(page))
		if hasOwnTest || len(manualCalls(t, page)) == 0 {
			return
		}
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", manualGrid)
		tracker(t, dir, "run", "grid.toml")
		for _, b := range pageBlocks(t, page) {
			b.editFile(t, dir)
			for _, args := range b.calls() {
				typeCall(t, dir, args)
			}
		}
	})
}

func typeCall(t *testing.T, dir string, args []string) {
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--serve" || arg == "--open" })
	if need := needOf(args); need != "" {
		t.Logf("tracker %s needs %s", strings.Join(args, " "), need)
	} else if args[0] == "init" {
		initInNewFolder(t, args)
	} else {
		tracker(t, dir, expandPatterns(dir, args)...)
	}
}

// needOf says what a call needs that the test does not have.
func needOf(args []string) string {
	switch {
	case args[0] == "serve":
		return "a browser or a client"
	case args[0] == "submit" && !slices.Contains(args, "--dry-run"):
		return "a cluster"
	case args[0] == "import" && !strings.HasSuffix(args[1], ".csv"):
		return "MLflow's files"
	}
	return ""
}

// initInNewFolder calls init, with a table for --data, and plans the grid that it writes.
func initInNewFolder(t *testing.T, args []string) {
	dir := t.TempDir()
	if slices.Contains(args, "--data") {
		table := "width,height,label\n"
		for i := range 40 {
			table += fmt.Sprintf("%d.5,%d.25,%d\n", i*7%11, i*5%13, i%2)
		}
		writeFile(t, dir, args[len(args)-1], table)
	}
	tracker(t, dir, args...)
	written, _ := filepath.Glob(filepath.Join(dir, "*.toml"))
	for _, path := range written {
		tracker(t, dir, "run", path, "--dry-run")
	}
}

func expandPatterns(dir string, args []string) (expanded []string) {
	for _, arg := range args {
		matches, _ := filepath.Glob(filepath.Join(dir, arg))
		if !strings.Contains(arg, "*") || len(matches) == 0 {
			matches = []string{arg}
		}
		expanded = append(expanded, matches...)
	}
	return expanded
}

func TestManualLinks(t *testing.T) {
	notInAnchors := regexp.MustCompile(`[^\pL\pN_ -]`)
	eachPage(t, func(t *testing.T, page, text string) {
		for _, link := range captures(`\]\(([^):\s]+)\)`, withoutBlocks(text)) {
			file, anchor, _ := strings.Cut(link, "#")
			path := filepath.Join(projectRoot, page)
			if file != "" {
				path = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("the link %s leads nowhere", link)
				continue
			}
			isTarget := func(heading string) bool {
				return strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") == anchor
			}
			if anchor != "" && !slices.ContainsFunc(captures(`(?m)^#+ (.*)`, withoutBlocks(readText(t, path))), isTarget) {
				t.Errorf("the link %s names no heading", link)
			}
		}
	})
}
