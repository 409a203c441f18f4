#!/bin/sh
# For torch.test: trains with a torchrun in each of two network namespaces.
# shellcheck source=tests/clusters/hosts.sh
. "${top_srcdir:?}/tests/clusters/hosts.sh"

make_hosts a b
make_network wire 192.0.2. a b

# node HOST NUMBER. RES_OPTIONS: PyTorch looks up names for its log, and there is no server to ask.
node() {
    GLOO_SOCKET_IFNAME=wire RES_OPTIONS=attempts:0 nsenter --net="$1" \
        "${TORCH_PYTHON:-python3}" -m torch.distributed.run --nnodes 2 --node-rank "$2" \
        --master-addr 192.0.2.1 --master-port 29500 "$top_srcdir/tests/python/training.py"
}

node b 1 &
node a 0 || exit
wait $!
