package grid

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// figureHints are offered as comments, for an author to fill in.
var figureHints = map[string]string{
	"width": "6.75", "height": "3", "labels": `{ sgd = "SGD" }`, "colours": `{ sgd = "#0072b2" }`, "title": `""`,
	"x_title": `""`, "y_title": `""`, "x_range": "[1, 100]", "y_range": "[1e-8, 1]", "legend": `"below"`,
}

// Table writes the figure's kind, file, problems, view and ranges as TOML.
func (f Figure) Table() string {
	var out strings.Builder
	out.WriteString("# Draw it with: tracker figure THIS_FILE.toml\n[[figure]]\n")
	values := map[string]string{"kind": Quote(f.Kind), "file": Quote(f.File), "problems": quoteAll(f.Problems)}
	for key, ends := range f.ranges() {
		if *ends != nil {
			values[key] = fmt.Sprintf("[%s, %s]", formatNumber((*ends)[0], -1), formatNumber((*ends)[1], -1))
		}
	}
	var hints []string
	for _, key := range figureKeys {
		if key.address != "" {
			values[key.name] = f.viewValue(key)
		}
		if values[key.name] != "" {
			fmt.Fprintf(&out, "%s = %s\n", key.name, values[key.name])
		} else if figureHints[key.name] != "" && key.actsOn(f.Kind) {
			hints = append(hints, fmt.Sprintf("# %s = %s\n", key.name, figureHints[key.name]))
		}
	}
	return out.String() + strings.Join(hints, "")
}

// viewValue is "" for a key that the view lacks.
func (f Figure) viewValue(key figureKey) string {
	switch key.name {
	case "methods", "pins":
		return quoteAll(f.View[key.address])
	case "at":
		var pairs []string
		for _, address := range slices.Sorted(maps.Keys(f.View)) {
			if name, held := strings.CutPrefix(address, key.address); held {
				pairs = append(pairs, tomlKey(name)+" = "+scalar(f.View.Get(address)))
			}
		}
		if pairs != nil {
			return "{ " + strings.Join(pairs, ", ") + " }"
		}
	}
	if !f.View.Has(key.address) {
		return ""
	}
	return scalar(f.View.Get(key.address))
}

// scalar leaves a number bare, if it reads back as it is written.
func scalar(text string) string {
	x, err := strconv.ParseFloat(text, 64)
	if err == nil && anyNumber.holds(x) && strconv.FormatFloat(x, 'g', -1, 64) == text {
		return text
	}
	return Quote(text)
}

func quoteAll(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
