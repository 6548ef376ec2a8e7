package problem

// pairClasses gives the oracle a row for each row of the data and pair of classes k < l,
// whose product with x is zₖ − zₗ.
func (o *oracle) pairClasses() {
	magnitudes := o.magnitudes
	o.features = o.columns
	o.columns = nil
	o.magnitudes = nil
	for class := range o.Classes {
		o.magnitudes = append(o.magnitudes, magnitudes...)
		for _, feature := range o.features {
			var column []number
			for _, value := range feature {
				o.eachPair(func(k, l int) {
					column = append(column, times(value, exact(indicator(class == k)-indicator(class == l))))
				})
			}
			o.columns = append(o.columns, column)
		}
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (o *oracle) eachPair(visit func(k, l int)) {
	for k := range o.Classes {
		for l := k + 1; l < o.Classes; l++ {
			visit(k, l)
		}
	}
}

// addClassLosses is at for a softmax model, given the penalty.
func (o *oracle) addClassLosses(penalty number, x []number) (objective number, slopes, curvatures []number) {
	n, objective := exact(float64(o.Data.Train.Rows)), penalty
	for i, label := range o.Data.Train.Labels {
		z, top := exactVector(o.Baselines()), 0
		for k := range z {
			for j, feature := range o.features {
				z[k].Add(z[k], times(feature[i], x[k*len(o.features)+j]))
			}
			if z[k].Cmp(z[top]) > 0 {
				top = k
			}
		}
		shares, total := make([]number, o.Classes), blank()
		for k := range z {
			shares[k] = exp(less(z[k], z[top]))
			total.Add(total, shares[k])
		}
		loss := plus(logOnePlus(less(total, exact(1))), less(z[top], z[int(label)]))
		objective = plus(objective, over(loss, n))
		o.eachPair(func(k, l int) {
			slope := less(times(shares[k], exact(indicator(l == int(label)))),
				times(shares[l], exact(indicator(k == int(label)))))
			slopes = append(slopes, over(slope, times(total, n)))
			curvatures = append(curvatures, over(times(shares[k], shares[l]), times(times(total, total), n)))
		})
	}
	return objective, slopes, curvatures
}
