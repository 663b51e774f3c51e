// Package kernel holds the inner loops of the transform and the matcher.
//
// Each kernel has a plain version and a vector version on package simd; for three, AVX2 has its own. All give the
// bits of the formulas in docs/spec.md, at every vector width: integers wrap, and floats are only multiplied
// and converted, so there is no sum to reorder and no multiply-add to fuse.
// No kernel branches on, or indexes by, the values it is given.
//
// Hot loops advance their counters on the lines that do the arithmetic. On a line with no instruction of its own,
// the compiler marks each inlined simd call with a NOP, and those can fill half of a loop.
package kernel

const (
	// Lanes is the number of Hadamard blocks that run side by side: one 512-bit vector of int16.
	Lanes = 32
	// BlockSize is the length of each of those blocks.
	BlockSize = 256
	// BatchSize is the number of projections from one call of Rotate.
	BatchSize = Lanes * BlockSize
	// MaxMixNorm bounds the input of Mix. Scale gives 4,096 values below 2^15, and a first Mix multiplies their norm by 64.
	MaxMixNorm = 1 << 27
	// MaxBlockSum bounds the sum of the magnitudes of a block's inputs. Those of a real embedding reach half of it at most.
	MaxBlockSum = 1 << 19
	// ChunkSize is the number of values whose bits Gather packs at a time.
	ChunkSize = 16 * Lanes
	// ChunkWords is the number of words that a chunk packs into.
	ChunkWords = ChunkSize / 64
	// SwapRounds is the number of rounds in which Swap can move a bit to any place in a word.
	SwapRounds = 7
	// WeightBias is added to each weight of a dense matrix, to store it in a byte.
	WeightBias = 128
	// CellBias is added to the number of each cell, so that none is negative.
	CellBias = 8192

	// maxWidth is the number of int32 in the widest vector.
	maxWidth = Lanes / 2
	// narrowBits is the number of fractional bits that Narrow rounds away.
	narrowBits = 8
)

// Batch holds value r of block b at r*Lanes + b.
type Batch = [BatchSize]int16

// BatchBits holds one bit for each value of a Batch, in the order that Gather writes.
type BatchBits = [BatchSize / 64]uint64

// Signs says which inputs of a Batch to negate, in a form that depends on the kernels in use.
type Signs []uint64

// MixSpare returns the length of the working space that Mix needs for n values.
func MixSpare(n int) int { return 2*n + 3*maxWidth }
