#!/usr/bin/env node
// The installed `posewire-bridge` command. In a checkout, `node native-bridge` does the same.
import "../build/bridge/main.js";
