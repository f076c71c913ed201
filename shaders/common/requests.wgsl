// The pages that a frame asks for. `page_demand` holds their count, a flag, their list, and then a word for each page
// that there is: its priority while the frame runs, and zero between frames.

// Of a request: the page, and its priority.
fn request_word(slot: u32) -> u32 {
    return 2u + 2u * slot;
}

fn priority_word(page: u32) -> u32 {
    return request_word(frame.request_capacity) + page;
}

// Shadows that were drawn through a mask that is too coarse must be drawn again once its tile has come.
fn note_coarse_mask() {
    if SHADOW_PASS && atomicLoad(&page_demand[1]) == 0u {
        atomicStore(&page_demand[1], 1u);
    }
}

// Whoever is first to want a page lists it.
fn request_page(page: u32, priority: u32) {
    let word = priority_word(page);
    if atomicLoad(&page_demand[word]) < priority && atomicMax(&page_demand[word], priority) == 0u {
        let slot = atomicAdd(&page_demand[0], 1u);
        if slot < frame.request_capacity {
            atomicStore(&page_demand[request_word(slot)], page);
        } else {
            // Only listed pages are cleared later. The count shows the overflow.
            atomicStore(&page_demand[word], 0u);
        }
    }
}
