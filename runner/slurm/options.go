package slurm

import (
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// options are the user's options for sbatch, with those that tracker must know of taken out.
type options struct {
	passed     []string
	wait       bool
	dependency string
	clusters   string // also in passed
}

// What sbatch(1) says of its options: all but these need a value.
var (
	longFlags = []string{
		"contiguous", "exclusive", "get-user-env", "help", "hold", "ignore-pbs", "nice", "no-kill", "no-requeue",
		"overcommit", "oversubscribe", "parsable", "propagate", "quiet", "reboot", "requeue", "spread-job",
		"test-only", "usage", "use-min-nodes", "verbose", "version", "wait",
	}
	shortFlags = "hHOQsvVW" // -k also needs none, but takes the rest of its word
)

var longNames = map[rune]string{
	'a': "array", 'd': "dependency", 'h': "help", 'M': "clusters", 'Q': "quiet", 'V': "version", 'W': "wait",
}

// refusals say why an option cannot be used.
var refusals = map[string]string{
	"array":     "--shards sets the array's size, and --at-once how many of its tasks run together",
	"wrap":      "tracker writes the jobs' scripts",
	"quiet":     "tracker needs the job numbers that sbatch prints",
	"test-only": "it queues no job; to see the scripts, give tracker --dry-run",
	"help":      "it queues no job",
	"usage":     "it queues no job",
	"version":   "it queues no job",
}

// option is one option, however it was spelt.
type option struct {
	name     string   // the long name, where it is one that matters here
	words    []string // the option on its own
	value    string
	takesOne bool // its value is the next word
}

// parseOptions reads words as sbatch does, with getopt_long: a long name may be cut short, and short
// options may share a word.
func parseOptions(words []string) (parsed options, err error) {
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		found := splitWord(word)
		if len(found) == 0 {
			return parsed, mistake.Errorf("%q is no option, so sbatch would take it for the job's script; "+
				"write an option's value after =", word)
		}
		for _, o := range found {
			if why := refusals[o.name]; why != "" {
				return parsed, mistake.Errorf("leave out %s: %s", spelling(word, o.name), why)
			}
			if o.takesOne {
				words = words[1:]
				if len(words) == 0 {
					return parsed, mistake.Errorf("sbatch's option %s needs a value", word)
				}
				o.value = words[0]
				o.words = append(o.words, words[0])
			}
			parsed.add(o)
		}
	}
	return parsed, nil
}

func (parsed *options) add(o option) {
	switch o.name {
	case "wait":
		parsed.wait = true
	case "dependency":
		parsed.dependency = o.value
	case "clusters":
		parsed.clusters = o.value
		fallthrough
	default:
		parsed.passed = append(parsed.passed, o.words...)
	}
}

func spelling(word, name string) string {
	if strings.HasPrefix(word, "--"+name) {
		return word
	}
	return "--" + name + " (in " + word + ")"
}

// splitWord returns the options in a word: none, if it is not made of options.
func splitWord(word string) (found []option) {
	if word == "--" || !strings.HasPrefix(word, "-") {
		return nil
	}
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		typed, value, hasValue := strings.Cut(long, "=")
		name := expand(typed)
		return []option{{name, []string{word}, value, !hasValue && !slices.Contains(longFlags, name)}}
	}
	for at, letter := range word[1:] {
		if !strings.ContainsRune(shortFlags, letter) {
			own := "-" + word[1+at:]
			return append(found, option{longNames[letter], []string{own}, own[2:], len(own) == 2 && letter != 'k'})
		}
		found = append(found, option{name: longNames[letter], words: []string{"-" + string(letter)}})
	}
	return found
}

// expand completes the start of a name. If that could also start another, sbatch would refuse it anyway.
func expand(start string) string {
	for _, name := range append([]string{"array", "clusters", "dependency", "wrap"}, longFlags...) {
		if strings.HasPrefix(name, start) {
			return name
		}
	}
	return start
}
