package fingerprint

import (
	"crypto/sha3"
	"encoding/binary"
	"math"
)

// amplePairs is about what 30 minutiae give.
const amplePairs = 240

// addBallast holds a small print to a higher threshold. Its few pairs often agree by chance with a guess at common
// ridge flow, and scaling it to length 1 would make much of that. So values whose signs hash the print take up some
// of the length: they match nothing else, and shrink its cosines by the root of pairs/amplePairs.
func addBallast(values []int64, points []point, pairs int64) {
	if pairs >= amplePairs {
		return
	}
	var described []byte
	for _, p := range points {
		described = binary.BigEndian.AppendUint16(described, uint16(p.x))
		described = binary.BigEndian.AppendUint16(described, uint16(p.y))
		described = append(described, p.angle)
	}
	signs := sha3.SumSHAKE128(described, len(values)/8)
	// No product is added to, so no processor can fuse two of these steps.
	share := amplePairs/float64(max(pairs, 1)) - 1
	size := int64(lengthOf(values) * math.Sqrt(share/float64(len(values))))
	for i := range values {
		values[i] += size * (1 - 2*int64(signs[i/8]>>(i%8)&1))
	}
}
