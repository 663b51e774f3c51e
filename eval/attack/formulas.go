package attack

import (
	"fmt"
	"math"
)

// formula is a paper's estimate of the tries that an attack needs, and the base-2 logarithm of its value.
type formula struct {
	text string
	log2 float64
}

func power(text string, base, exponent float64) formula {
	return formula{fmt.Sprintf("%s = %.4g^%.0f", text, base, exponent), exponent * math.Log2(base)}
}

// formulas are evaluated at a target's length and threshold.
type formulas struct{ inversion, bruteForce, embeddings, falseAccept, birthday formula }

func jinsFormulas(t *target) formulas { return t.formulasAt(t.minScore * float64(t.layout.Symbols)) }

func jinsFormulasForGroups(t *target) formulas {
	return t.formulasAt(math.Ceil(t.minScore*float64(t.layout.Steps())) * float64(t.spec.Get("t")+1))
}

// formulasAt takes the number of symbols that must agree.
func (t *target) formulasAt(agreeing float64) formulas {
	m, dim := float64(t.layout.Modulus), float64(t.profile.Dim)
	return formulas{
		inversion:   power("Jin: (2^12)^n", 4096, dim),
		bruteForce:  power("Jin: q^l", m, float64(t.layout.Symbols)),
		embeddings:  power("Jiang: 34^n", 34, dim),
		falseAccept: power("Jin: q^(τl)", m, agreeing),
		birthday:    power("Jin: (qπ/2)^(τl/2)", m*math.Pi/2, agreeing/2),
	}
}

func jiangsFormulasForSigns(t *target) formulas {
	return jiangsFormulas(t, math.Exp2(float64(t.layout.Depth)))
}

func jiangsFormulasForCells(t *target) formulas {
	return jiangsFormulas(t, math.Ceil(6000/float64(t.spec.Get("c")))) // the cells within three standard deviations
}

// jiangsFormulas takes the number of values that a symbol has before the modulus.
func jiangsFormulas(t *target, values float64) formulas {
	f, l, m := jinsFormulas(t), float64(t.layout.Symbols), float64(t.layout.Modulus)
	f.inversion = power("Jiang: N^l", math.Ceil(values/m), l)
	f.bruteForce = power("Jiang: M^l", m, l)
	f.falseAccept = power("Jiang: 2^(τl)", 2, t.minScore*l)
	return f
}
