package program

// polynomial is a sum of products of a program's coefficients.
type polynomial []monomial

type monomial struct {
	sign         float64
	coefficients []int32
}

// weight returns the weight of source in v, which must be linear in it.
func (p *Program) weight(v, source Value) (sum polynomial) {
	if v == source {
		return polynomial{{sign: 1}}
	} else if v < Results {
		return nil
	}
	for _, term := range p.Instructions[v-Results].Terms {
		for _, m := range p.weight(term.Value, source) {
			if term.Coefficient == Minus {
				m.sign = -m.sign
			} else if term.Coefficient != Plus {
				m.coefficients = append(m.coefficients, term.Coefficient)
			}
			sum = append(sum, m)
		}
	}
	return sum
}

// evaluate sets each lane of out, from coefficients stored as [coefficient][lane].
func (p polynomial) evaluate(out, coefficients []float64) {
	clear(out)
	for _, m := range p {
		for lane := range out {
			product := m.sign
			for _, c := range m.coefficients {
				product = float64(product * coefficients[int(c)*len(out)+lane])
			}
			out[lane] += product
		}
	}
}
