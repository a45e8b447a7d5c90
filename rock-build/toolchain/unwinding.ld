/* Nothing in comgr catches an exception, and its unwind tables take 6 MB. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
