package lanes

// Softmax applies the loss log Σₖ exp(zₖ) − z_label. Its z has a vector for each class and row, and goes by class.
// It is for one goroutine.
type Softmax struct {
	k                           *Kernels
	classes                     int
	byLane                      bool
	greatest, sum, exps, losses Array
}

// Softmax is for labels 0, 1, … up to so many classes.
func (k *Kernels) Softmax(classes int) *Softmax { return &Softmax{k: k, classes: classes} }

// ByLane is as for a Loss.
func (s *Softmax) ByLane() *Softmax { return &Softmax{k: s.k, classes: s.classes, byLane: true} }

// labelIndex is where z holds the output of a row's own class, in one lane.
func (s *Softmax) labelIndex(z Array, labels []float64, rows, row, lane int) int {
	label := labels[row]
	if s.byLane {
		label = labels[row*z.Width+lane]
	}
	return (int(label)*rows+row)*z.Width + lane
}

// exponentiate sets out to exp(z − greatest), which cannot overflow, and sum to its sum over the classes.
func (s *Softmax) exponentiate(out, z Array) {
	rows := z.Count / s.classes
	set := s.k.sets[z.Width]
	s.greatest.Resize(rows, z.Width)
	s.sum.Reset(rows, z.Width)
	s.k.Copy(s.greatest, z.Slice(0, rows))
	for from := rows; from < z.Count; from += rows {
		elementwise(set.Greater, s.greatest, s.greatest, z.Slice(from, rows))
	}
	for from := 0; from < z.Count; from += rows {
		elementwise(set.ExpOfDifference, out.Slice(from, rows), z.Slice(from, rows), s.greatest)
		s.k.AddScaled(s.sum, Ones, out.Slice(from, rows))
	}
}

// Shares replaces each z by its class's probability.
func (s *Softmax) Shares(z Array) {
	s.exponentiate(z, z)
	s.k.Divide(s.sum, like(s.sum, Ones), s.sum)
	for from := 0; from < z.Count; from += s.sum.Count {
		class := z.Slice(from, s.sum.Count)
		s.k.Multiply(class, class, s.sum)
	}
}

// Slopes replaces each z by its slope.
func (s *Softmax) Slopes(z Array, labels []float64) {
	s.Shares(z)
	s.LessLabels(z, labels)
}

// LessLabels turns shares into slopes.
func (s *Softmax) LessLabels(shares Array, labels []float64) {
	rows := shares.Count / s.classes
	all := shares.Flat()
	for row := range rows {
		for lane := range shares.Width {
			all[s.labelIndex(shares, labels, rows, row, lane)]--
		}
	}
}

// Each sets out to each row's loss, less its reference.
func (s *Softmax) Each(out, z Array, labels, reference []float64) {
	s.exps.Resize(z.Count, z.Width)
	s.exponentiate(s.exps, z)
	elementwise(s.k.sets[z.Width].LogOfSum, out, s.sum, s.sum)
	all := z.Flat()
	for row := range out.Count {
		loss := out.At(row)
		for lane, greatest := range s.greatest.At(row) {
			loss[lane] = loss[lane] + (greatest - all[s.labelIndex(z, labels, out.Count, row, lane)]) - reference[row]
		}
	}
}

// Add adds to out each row's loss, less its reference.
func (s *Softmax) Add(out []float64, z Array, labels, reference []float64) {
	s.losses.Resize(z.Count/s.classes, z.Width)
	s.Each(s.losses, z, labels, reference)
	s.k.AddScaled(Repeat(out[:z.Width], s.losses.Count), Ones, s.losses)
}

// Curve multiplies each row's change of z by the loss's Hessian there, given the shares.
func (s *Softmax) Curve(change, shares Array) {
	rows := shares.Count / s.classes
	s.sum.Reset(rows, shares.Width)
	for from := 0; from < shares.Count; from += rows {
		s.k.MultiplyAdd(s.sum, change.Slice(from, rows), shares.Slice(from, rows))
	}
	for from := 0; from < shares.Count; from += rows {
		s.k.Subtract(change.Slice(from, rows), s.sum)
	}
	s.k.Multiply(change, change, shares)
}
