// Takes the CRC-32 and the SHA-256 of SIZE messages of up to 4,000 bytes, and writes each in Base64.
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
)

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

var (
	initialState   [8]uint32
	roundConstants [64]uint32
	crcTable       [256]uint32
)

var seed = 1

func below(bound int) int {
	seed = seed * 48271 % 2147483647
	return seed % bound
}

func fractionBits(x float64) uint32 { return uint32((x - math.Floor(x)) * 4294967296) }

func fillTables() {
	for n, found := 2, 0; found < 64; n++ {
		d := 2
		for n%d != 0 {
			d++
		}
		if d < n {
			continue
		}
		if found < 8 {
			initialState[found] = fractionBits(math.Sqrt(float64(n)))
		}
		roundConstants[found] = fractionBits(math.Cbrt(float64(n)))
		found++
	}
	for i := range crcTable {
		crc := uint32(i)
		for range 8 {
			crc = crc>>1 ^ (crc&1)*0xedb88320
		}
		crcTable[i] = crc
	}
}

func crc32(data []byte) uint32 {
	crc := ^uint32(0)
	for _, b := range data {
		crc = crcTable[byte(crc)^b] ^ crc>>8
	}
	return ^crc
}

func rotate(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }

func compress(state *[8]uint32, block []byte) {
	var w [64]uint32
	for i := range 16 {
		w[i] = binary.BigEndian.Uint32(block[4*i:])
	}
	for i := 16; i < 64; i++ {
		s0 := rotate(w[i-15], 7) ^ rotate(w[i-15], 18) ^ w[i-15]>>3
		s1 := rotate(w[i-2], 17) ^ rotate(w[i-2], 19) ^ w[i-2]>>10
		w[i] = w[i-16] + s0 + w[i-7] + s1
	}
	a, b, c, d, e, f, g, h := state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]
	for i := range 64 {
		t1 := h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e&f ^ ^e&g) + roundConstants[i] + w[i]
		t2 := (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a&b ^ a&c ^ b&c)
		h, g, f, e, d, c, b, a = g, f, e, d+t1, c, b, a, t1+t2
	}
	for i, word := range [8]uint32{a, b, c, d, e, f, g, h} {
		state[i] += word
	}
}

func sha256(data []byte) [8]uint32 {
	padded := slices.Concat(data, []byte{0x80})
	for len(padded)%64 != 56 {
		padded = append(padded, 0)
	}
	padded = binary.BigEndian.AppendUint64(padded, uint64(len(data))*8)
	state := initialState
	for block := range slices.Chunk(padded, 64) {
		compress(&state, block)
	}
	return state
}

func base64(data []byte) string {
	text := make([]byte, 0, (len(data)+2)/3*4)
	for part := range slices.Chunk(data, 3) {
		group := 0
		for k, b := range part {
			group |= int(b) << (16 - 8*k)
		}
		for k := range 4 {
			if k <= len(part) {
				text = append(text, alphabet[group>>(18-6*k)&63])
			} else {
				text = append(text, '=')
			}
		}
	}
	return string(text)
}

func main() {
	n, _ := strconv.Atoi(os.Args[1])
	fillTables()
	var crcs uint32
	var digests [8]uint32
	letters, zeros := 0, 0
	for range n {
		message := make([]byte, 1+below(4000))
		for i := range message {
			message[i] = byte(below(256))
		}
		crcs ^= crc32(message)
		for i, word := range sha256(message) {
			digests[i] ^= word
		}
		text := base64(message)
		letters += len(text)
		zeros += strings.Count(text, "A")
	}
	fmt.Printf("crc %08x sha ", crcs)
	for _, word := range digests {
		fmt.Printf("%08x", word)
	}
	fmt.Printf(" letters %d zeros %d\n", letters, zeros)
}
