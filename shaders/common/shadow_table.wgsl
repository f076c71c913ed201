// Writes the table of shadow pages.

const NO_ENTRY = 0xffffffffu;

// The entry of a key, which gets one if it has none.
fn entry_for(key: u32) -> u32 {
    var tries = 0u;
    for (var round = 0u; round < MOST_PROBES; round++) {
        let entry = probe(key, tries);
        var found = atomicLoad(&shadow_table.entries[entry].key);
        if found == 0u {
            let swap = atomicCompareExchangeWeak(&shadow_table.entries[entry].key, 0u, key);
            found = select(swap.old_value, key, swap.exchanged);
        }
        if found == key {
            return entry;
        }
        // A swap may fail for no reason.
        tries += u32(found != 0u);
    }
    atomicStore(&shadow_table.is_full, 1u);
    return NO_ENTRY;
}

// Whoever is first to want a page lists it.
fn want_shadow_page(key: u32) {
    let entry = entry_for(key);
    if entry != NO_ENTRY && (atomicLoad(&shadow_table.entries[entry].flags) & ENTRY_WANTED) == 0u {
        if (atomicOr(&shadow_table.entries[entry].flags, ENTRY_WANTED) & ENTRY_WANTED) == 0u {
            shadow_table.wanted[atomicAdd(&shadow_table.wanted_count, 1u)] = entry;
        }
    }
}
