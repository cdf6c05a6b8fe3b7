"""The modules that torch.nn lacks, one in each file.

Generated code contains all that follows a file's imports, so a file imports only torch, Tensor, nn and F.
"""

from explorer.runtime.parts.attention import Attention as Attention
from explorer.runtime.parts.learnt_tensor import LearntTensor as LearntTensor
from explorer.runtime.parts.positions import Positions as Positions
from explorer.runtime.parts.rbm import RBM as RBM
from explorer.runtime.parts.sinusoids import Sinusoids as Sinusoids
