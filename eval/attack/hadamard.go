package attack

import (
	"math"
	"math/bits"
	"math/rand/v2"

	gonumblas "gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/stat"

	"github.com/faceveil/faceveil/internal/kernel"
	"github.com/faceveil/faceveil/internal/pipeline"
)

// The attack on the Hadamard structure. Let y(i) be row i of a block, as a vector over all sign-ins, and z(r) input r.
// By the transform's convolution rule, the sum over i of y(i) y(i XOR 1)' is the sum over r of ±z(r) z(r)', with
// the sign set by r's lowest bit. The block's keyed signs cancel, so all blocks that share inputs have the same
// sum. The server sees each y(i) times its mask bit; the products of neighbouring mask bits that make the sums agree
// are the top eigenvector of a matrix that it can compute. Other XOR offsets would then give the rest of the mask.
// The keyed shuffle of positions exists to stop this, by hiding which positions are neighbours.

const blockPairs = kernel.BlockSize / 2

// attackStructure tries it on the positions as they come, and again as if the shuffle were known.
func (t *target) attackStructure(found *Report) {
	if !t.approach.bareBlocks || t.spec.Gaussian() || t.layout.Symbols < kernel.BatchSize {
		return
	}
	shares := each(t.fewer(8), func(v int) (both []float64) {
		l, who := t.lock(victimKeys, v), t.victims[v]
		inside := pipeline.Inspect(l.Transform)
		histories := historiesOf(t.watch(l, who, v))
		words := l.protect(who.enrolled)
		masked, unmasked := t.layout.Unpack(words), inside.Unmask(words)
		maskBit := func(position int) int16 { return masked[position] ^ unmasked[inside.Order[position]] }
		for _, order := range [][]int{t.layout.UnshuffledOrder(), inside.Order} {
			pairs := neighbours(order, t.profile.Dim)
			right := 0
			for i, product := range maskProducts(histories, pairs, t.options.random(searchStream, v)) {
				if (product < 0) == (maskBit(pairs[i][0]) != maskBit(pairs[i][1])) {
					right++
				}
			}
			both = append(both, float64(max(right, len(pairs)-right))/float64(len(pairs))) // an eigenvector has no sign
		}
		return both
	})
	for n, orderKnown := range []bool{false, true} {
		found.Structure = append(found.Structure, Structure{t.profile.Scheme.String(), orderKnown, maxSignIns, len(shares), stat.Mean(column(shares, n), nil)})
	}
}

// neighbours returns the positions of rows 2i and 2i+1 of the blocks that share block 0's inputs, block by block.
func neighbours(order []int, dim int) (pairs [][2]int) {
	positions := make([]int, len(order))
	for position, symbol := range order {
		positions[symbol] = position
	}
	stride := max(1, 1<<bits.Len(uint(dim-1))/kernel.BlockSize)
	for block := 0; block < kernel.Lanes; block += stride {
		for row := 0; row < kernel.BlockSize; row += 2 {
			pairs = append(pairs, [2]int{positions[row*kernel.Lanes+block], positions[(row+1)*kernel.Lanes+block]})
		}
	}
	return pairs
}

// historiesOf returns each position's bits over time, whitened, and without the part that all sign-ins share.
func historiesOf(seen [][]int16) matrix {
	byTime := make(matrix, len(seen))
	for when, symbols := range seen {
		byTime[when] = make(vector, len(symbols))
		for position, bit := range symbols {
			byTime[when][position] = float32(1 - 2*bit)
		}
	}
	// Gram-Schmidt, with the mean first so that it can be left out.
	basis := matrix{withLength(mean(byTime), 1)}
	for _, row := range byTime[1:] {
		if rest := plus(row, -1, basis.combine(basis.times(row))); norm(rest) > 1e-3*norm(row) {
			basis = append(basis, withLength(rest, 1))
		}
	}
	histories := make(matrix, len(seen[0]))
	for position := range histories {
		history := make(vector, len(seen)-1)
		for when, row := range basis[1:] {
			history[when] = row[position]
		}
		histories[position] = withLength(history, math.Sqrt(norm(history))) // restless positions must not drown the rest
	}
	return histories
}

// maskProducts returns a value for each pair whose sign estimates the product of its two mask bits.
func maskProducts(histories matrix, pairs [][2]int, rng *rand.Rand) vector {
	const rounds = 50
	length := len(histories[0])
	var flat vector
	for _, pair := range pairs {
		flat = append(append(flat, histories[pair[0]]...), histories[pair[1]]...)
	}
	agreement := make(matrix, len(pairs))
	for i := range agreement {
		agreement[i] = make(vector, len(pairs))
	}
	const size = kernel.BlockSize
	products := make(vector, size*size)
	for a := range len(pairs) / blockPairs {
		for b := range a {
			blas.Sgemm(gonumblas.NoTrans, gonumblas.Trans, size, size, length, 1, flat[a*size*length:], length, flat[b*size*length:], length, 0, products, size)
			// Each block starts one input later than the one before, which negates the sum.
			sign := float32(1 - 2*((a-b)&1))
			for i := range blockPairs {
				even, odd := products[2*i*size:], products[(2*i+1)*size:]
				for j := range blockPairs {
					value := sign * (even[2*j]*odd[2*j+1] + even[2*j+1]*odd[2*j])
					agreement[a*blockPairs+i][b*blockPairs+j], agreement[b*blockPairs+j][a*blockPairs+i] = value, value
				}
			}
		}
	}
	guess := withLength(randomVector(rng, len(pairs)), 1)
	for range rounds {
		guess = withLength(plus(withLength(agreement.times(guess), 1), 0.3, guess), 1)
	}
	return guess
}
