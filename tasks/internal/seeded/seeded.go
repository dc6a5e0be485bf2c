// Package seeded gives the generators random numbers that are the same on every platform
// and in every version of Go.
package seeded

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// A Stream uses nothing but PCG's raw output, which is fixed for good,
// unlike the helpers of math/rand.
type Stream struct{ source *rand.PCG }

// New returns the stream that belongs to a label.
func New(label string) Stream {
	sum := sha256.Sum256([]byte(label))
	return Stream{rand.NewPCG(binary.BigEndian.Uint64(sum[:8]), binary.BigEndian.Uint64(sum[8:16]))}
}

// Below returns a number from 0 to n-1, with a bias under n/2^64.
func (s Stream) Below(n int) int {
	high, _ := bits.Mul64(s.source.Uint64(), uint64(n))
	return int(high)
}

// Pick returns one of the items.
func Pick[T any](s Stream, items []T) T {
	return items[s.Below(len(items))]
}

// Shuffle reorders the items in place.
func Shuffle[T any](s Stream, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Riffle merges two lists at random, keeping the order within each.
func Riffle[T any](s Stream, a, b []T) []T {
	merged := make([]T, 0, len(a)+len(b))
	for len(a)+len(b) > 0 {
		if s.Below(len(a)+len(b)) < len(a) {
			merged = append(merged, a[0])
			a = a[1:]
		} else {
			merged = append(merged, b[0])
			b = b[1:]
		}
	}
	return merged
}
