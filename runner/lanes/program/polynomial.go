package program

import "slices"

// polynomial is a sum of products of a program's coefficients.
type polynomial []monomial

type monomial struct {
	sign         float64
	coefficients []int32
}

// mostMonomials keeps a program that reuses its results from having weights of exponential size.
const mostMonomials = 200

// weights returns the weight of source in each value, as far as those are linear in it.
// It fails if one has too many monomials.
func (p *Program) weights(source Value) (of []polynomial, ok bool) {
	of = make([]polynomial, int(Results)+len(p.Instructions))
	of[source] = polynomial{{sign: 1}}
	for i, in := range p.Instructions {
		var sum polynomial
		for _, term := range in.Terms {
			for _, m := range of[term.Value] {
				if term.Coefficient == Minus {
					m.sign = -m.sign
				} else if term.Coefficient != Plus {
					m.coefficients = append(slices.Clip(m.coefficients), term.Coefficient)
				}
				sum = append(sum, m)
			}
		}
		if len(sum) > mostMonomials {
			return nil, false
		}
		of[int(Results)+i] = sum
	}
	return of, true
}

// evaluate sets each lane of out, from coefficients that lie stride apart.
func (p polynomial) evaluate(out, coefficients []float64, stride int) {
	clear(out)
	for _, m := range p {
		for lane := range out {
			product := m.sign
			for _, c := range m.coefficients {
				product = float64(product * coefficients[int(c)*stride+lane])
			}
			out[lane] += product
		}
	}
}
