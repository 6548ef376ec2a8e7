package problem

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/record"
	"tracker/runner/support/memory"
)

// MaxHiddenLayers is far more than train without skip connections.
const MaxHiddenLayers = 100

// hasLayers reports whether the spec is of a network.
func (s Spec) hasLayers() bool { return len(s.Hidden) > 0 }

// DrawsStart reports whether a run's seed draws its x₀.
func (s Spec) DrawsStart() bool { return s.hasLayers() && s.Start == "" }

// addLayersAndStart gives a problem what the spec says of them, and makes them part of its data's hash.
func (p *Problem) addLayersAndStart(ctx context.Context, s Spec) (err error) {
	if !s.hasLayers() && s.Start == "" {
		return nil
	}
	if s.hasLayers() {
		p.Network = &Network{slices.Concat([]int{p.Columns()}, s.Hidden, []int{p.Outputs()}), s.Activation}
		if err := p.Network.checkSize(); err != nil {
			return err
		}
	}
	if s.Start != "" {
		p.GivenStart, err = p.readStart(ctx, s.Start)
		if err != nil {
			return err
		}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %v %s %x", p.Record.DataHash, s.Hidden, s.Activation, p.Baselines())
	err = binary.Write(hash, binary.LittleEndian, p.GivenStart)
	p.Record.DataHash = hex.EncodeToString(hash.Sum(nil))
	return err
}

// checkSize refuses a network that not even one run could hold. The plan checks its packs later.
func (n *Network) checkSize() error {
	// A run's iterate, gradient and momentum, and as many vectors that the runs share.
	const bytesPerWeight = 8 * 8
	weights := 0.0 // which cannot overflow
	for i, outputs := range n.Widths[1:] {
		weights += float64((float64(n.Widths[i]) + 1) * float64(outputs))
	}
	limit := min(float64(memory.Limit())/2, bytesPerWeight*math.MaxInt32)
	if bytesPerWeight*weights > limit {
		return fmt.Errorf("the network has %s weights, so one run needs at least %s, and the limit here is %s; "+
			"use fewer or narrower layers, or more memory",
			humanize.Commaf(weights), humanize.SIWithDigits(bytesPerWeight*weights, 1, "B"),
			humanize.Bytes(uint64(limit)))
	}
	return nil
}

// unknownOptimum is what stands in for a network's solution. Its L is left for the engine to estimate.
func (p *Problem) unknownOptimum() record.Solution {
	unknown := math.NaN()
	least, constant := p.Model.referenceLosses(p.Data.Train.Labels)
	return record.Solution{
		Case: record.Unknown, OptimalObjective: least, ConstantGap: constant - least,
		Residual: unknown, InitialGap: unknown, Smoothness: unknown, RowSmoothness: unknown,
		LeastCurvature: unknown, GreatestCurvature: unknown,
	}
}

// OnRows returns a solved network's problem on some of its training rows, which must be given in order.
func (p *Problem) OnRows(rows []int) *Problem {
	data := *p.Data
	data.Train = data.Train.Pick(rows)
	data.Test = nil
	return &Problem{
		Model: p.Model, Data: &data, L2: p.L2, Record: p.Record, Classes: p.Classes, Network: p.Network,
		GivenStart: p.GivenStart, Baseline: p.Baseline, ClassBaselines: p.ClassBaselines,
	}
}
