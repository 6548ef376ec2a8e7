package problem

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// maxMagnitude keeps every sum of products of the data finite.
const maxMagnitude = 1e70

// Loader loads problems so that those that differ only in their penalties share one copy of their data,
// which it holds for as long as it lives. Its zero value is ready. It is not safe for concurrent use.
type Loader struct {
	loaded map[string]*content
	taken  footprint
}

// content is the part of a problem that does not depend on its penalties.
type content struct {
	data, given    *dataset.Dataset
	baseline       float64
	classBaselines []float64
	quadratic      *DiagonalQuadratic
	graph          *Graph
	hash           [sha256.Size]byte
}

// Load reads or makes a problem's data, and fills its Record but for the Solution.
func Load(ctx context.Context, s Spec) (*Problem, error) { return new(Loader).Load(ctx, s) }

// Load is the package's Load, with data that was loaded before used again.
func (l *Loader) Load(ctx context.Context, s Spec) (*Problem, error) {
	p, err := l.load(ctx, s)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && s.Where != "":
		return nil, mistake.Errorf("%s: %w", s.Where, err)
	case err != nil:
		return nil, mistake.Errorf("%w", err)
	}
	return p, nil
}

func (l *Loader) load(ctx context.Context, s Spec) (*Problem, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	settings, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	c, err := l.content(ctx, s)
	if err != nil {
		return nil, err
	}
	p := &Problem{
		Model: s.Model, Data: c.data, Quadratic: c.quadratic, Baseline: c.baseline, Given: c.given, where: s.Where,
	}
	r := &p.Record
	r.Name = s.Name
	r.Model = s.Model.Name
	r.Settings = string(settings)
	r.Features = int64(p.Dimension())
	r.DataHash = hex.EncodeToString(c.hash[:])
	if c.data != nil {
		r.Rows = c.data.Train.Rows
		r.Features = c.data.Features
		r.DataNotes = slices.Clone(c.data.Notes)
		p.Classes = len(c.data.Classes)
		p.ClassBaselines = c.classBaselines
	}
	if err := p.addLayersAndStart(ctx, s); err != nil {
		return nil, err
	}
	p.L2 = s.L2.resolve(r.Rows)
	p.L1 = s.L1.resolve(r.Rows)
	r.L2, r.L1 = p.L2, p.L1
	if err := p.fuse(s.Fused, c.graph); err != nil {
		return nil, err
	}
	r.Key = keyOf(r, p.Baselines()[p.Outputs()-1]) // the last class's and the labels settle the others'
	if p.Network != nil {
		r.Key = keyOf(r, 0) // it has no optimum to store a baseline in, so its hash covers that
	}
	return p, nil
}

func keyOf(r *record.Problem, baseline float64) record.Key {
	text := fmt.Appendf(nil, "%d %s %s %x %x %x", record.Numerics, r.Model, r.DataHash, r.L2, r.L1, baseline)
	if r.Fused > 0 {
		text = fmt.Appendf(text, " fused %x %s", r.Fused, r.GraphHash)
	}
	key := sha256.Sum256(text)
	return record.Key(key[:])
}

// content returns a problem's data, once it is sure that there is memory to solve it too.
func (l *Loader) content(ctx context.Context, s Spec) (*content, error) {
	unpenalised := s
	unpenalised.L2 = Penalty{}
	unpenalised.L1 = Penalty{}
	unpenalised.Fused = Penalty{}
	unpenalised.Graph = s.graph()
	// The data depends only on whether there are layers.
	unpenalised.Hidden = make([]int, min(len(s.Hidden), 1))
	unpenalised.Activation = ""
	unpenalised.Start = ""
	key, err := json.Marshal(unpenalised)
	if err != nil {
		return nil, err
	}
	c := l.loaded[string(key)]
	taken := l.taken
	if c == nil {
		if err := taken.with(s.drawing()).with(s.syntheticShape().solving(s)).check(); err != nil {
			return nil, err
		}
		c, err = newContent(ctx, s)
		if err != nil {
			return nil, err
		}
		taken.kept += c.bytes()
	}
	taken = taken.with(c.shape().solving(s)).with(c.shape().fusing(s, c.graph))
	if err := taken.check(); err != nil {
		return nil, err
	}
	if l.loaded == nil {
		l.loaded = map[string]*content{}
	}
	l.loaded[string(key)], l.taken = c, taken
	return c, nil
}

func newContent(ctx context.Context, s Spec) (*content, error) {
	if s.Model.Rowless {
		quadratic := newQuadratic(s)
		hash := sha256.New()
		fmt.Fprintf(hash, "%x %x %x", quadratic.Eigenvalues, quadratic.B, quadratic.Noise)
		c := &content{quadratic: quadratic, hash: [sha256.Size]byte(hash.Sum(nil))}
		return c, checkMagnitudes(quadratic.Eigenvalues)
	}
	load := dataset.Load
	if s.Data == "" {
		load = s.synthesise
	}
	data, err := load(ctx, s.source())
	if err != nil {
		return nil, err
	}
	if err := checkMagnitudes(data.Train.Values, data.Train.Labels); err != nil {
		return nil, err
	}
	c := &content{given: data, hash: data.Hash()}
	c.graph, err = newGraph(ctx, s.graph(), data)
	if err != nil {
		return nil, err
	}
	if s.Intercept && s.Model == Softmax {
		c.classBaselines = logShares(data)
	} else if s.Intercept {
		c.baseline, err = s.Model.bestConstant(data.Train.Labels)
	}
	c.data = s.Model.fitted(data, c.baseline)
	return c, err
}

func (s Spec) synthesise(ctx context.Context, source dataset.Source) (*dataset.Dataset, error) {
	m := syntheticMatrix(ctx, s)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var notDrawn error
	data, err := dataset.FromMatrix(ctx, *m, func(scaled *dataset.Matrix) (labels []float64) {
		labels, notDrawn = syntheticLabels(s, scaled)
		return labels
	}, source)
	return data, cmp.Or(notDrawn, err)
}

func checkMagnitudes(lists ...[]float64) error {
	for _, values := range lists {
		most := largest(values)
		if most > maxMagnitude {
			return fmt.Errorf("the problem holds a number as large as %.3g, and the limit is %g; use smaller units",
				most, maxMagnitude)
		}
	}
	return nil
}
