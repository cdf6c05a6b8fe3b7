"""Deep Compression: pruning, quantization and Huffman coding."""
