package dataset

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// fold is the form in which names and labels are compared: letter case and width, stray spaces,
// invisible marks and a closing full stop do not count. Bytes that are not UTF-8 stay as they are,
// so different words never become one.
func fold(text string) string {
	text = strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(text))), " ")
	if len(text) > 1 {
		text = strings.TrimSuffix(text, ".")
	}
	var folded []byte
	for len(text) > 0 {
		letter, size := utf8.DecodeRuneInString(text)
		if letter == utf8.RuneError {
			folded = append(folded, text[:size]...)
		} else if letter < utf8.RuneSelf || !unicode.Is(unicode.Cf, letter) {
			folded = utf8.AppendRune(folded, unicode.ToLower(letter))
		}
		text = text[size:]
	}
	return string(folded)
}

// letterCase says how the words of one column are compared.
type letterCase bool

const caseIgnored, caseCounts letterCase = false, true

// caseOf tells codes whose case is their meaning, such as the genotypes AA, Aa and aa or the letters a to z and A to Z,
// from words that were typed in several ways. Such codes are short, and most of them come in more than one case.
// Just two codes are the likes of y and n.
func caseOf(words []string) letterCase {
	const longestCode = 2
	first := map[string]string{}
	varied := map[string]bool{}
	for _, word := range words {
		key := fold(word)
		if utf8.RuneCountInString(key) > longestCode {
			return caseIgnored
		}
		word = caseCounts.key(word)
		if other, seen := first[key]; !seen {
			first[key] = word
		} else if other != word && strings.EqualFold(other, word) {
			varied[key] = true
		}
	}
	return len(first) != 2 && 2*len(varied) > len(first)
}

// key is the form in which a word is compared.
func (c letterCase) key(word string) string {
	if c == caseCounts {
		return strings.TrimSpace(word)
	}
	return fold(word)
}

// tidy makes a file's text fit to show, on one line and without control characters.
func tidy(text string) string {
	return strings.Clone(strings.Map(func(letter rune) rune {
		if unicode.IsControl(letter) {
			return utf8.RuneError
		}
		return letter
	}, strings.Join(strings.Fields(text), " ")))
}

// quote shows the start of a file's text in a message.
func quote[T string | []byte](text T) string {
	const most = 40
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(string(text[:most]), "") + "…")
	}
	return strconv.Quote(string(text))
}

// count gives "1 row" or "1,200 rows".
func count[T int | int64](n T, noun string) string {
	return english.Plural(int(n), noun, "")
}

func plural(n int, noun string) string { return english.PluralWord(n, noun, "") }

// list shows the first items of a list.
func list[T any](items []T) string {
	const most = 12
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, fmt.Sprint(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %s more", strings.Join(shown, ", "), humanize.Comma(int64(len(items)-most)))
	}
	return strings.Join(shown, ", ")
}

// spell writes a number as a person would type it.
func spell(number float64) string {
	if number == float64(int32(number)) {
		return strconv.Itoa(int(number))
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// unquoted drops the single quotes that Weka and MATLAB put round a column's name.
func unquoted(name string) string {
	name = strings.TrimSpace(name)
	if len(name) > 2 && name[0] == '\'' && name[len(name)-1] == '\'' {
		return strings.TrimSpace(name[1 : len(name)-1])
	}
	return name
}

// spellTruth writes a truth value as pandas does in a text file.
func spellTruth(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
