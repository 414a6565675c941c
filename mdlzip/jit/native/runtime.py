"""The few functions of numba's runtime that arrays need, so that a kernel can make one without numba.

numba drops no reference when it raises. So every live array is on a ring, which the caller clears afterwards.
The ring is a global: each thread needs its own loaded copy of the kernel.
"""

from mdlzip.jit.machine import RELEASE

# numba's own code reads the data's address from the fourth word. The data follows 64 bytes in.
HEAP = f"""
%Block = type {{ i64, ptr, ptr, ptr }}  ; references, next, previous, data
@ring = internal global %Block {{ i64 0, ptr @ring, ptr @ring, ptr null }}

declare ptr @calloc(i64, i64)
declare void @free(ptr)

define internal void @join(ptr %first, ptr %second) {{
  %next = getelementptr %Block, ptr %first, i32 0, i32 1
  %previous = getelementptr %Block, ptr %second, i32 0, i32 2
  store ptr %second, ptr %next
  store ptr %first, ptr %previous
  ret void
}}

define internal ptr @after(ptr %block) {{
  %field = getelementptr %Block, ptr %block, i32 0, i32 1
  %next = load ptr, ptr %field
  ret ptr %next
}}

define internal void @drop(ptr %block) noinline {{
  %field = getelementptr %Block, ptr %block, i32 0, i32 2
  %previous = load ptr, ptr %field
  %next = call ptr @after(ptr %block)
  call void @join(ptr %previous, ptr %next)
  call void @free(ptr %block)
  ret void
}}

define internal i64 @count(ptr %block, i64 %change) {{
  %is_borrowed = icmp eq ptr %block, null
  br i1 %is_borrowed, label %borrowed, label %owned
owned:
  %old = load i64, ptr %block
  %new = add i64 %old, %change
  store i64 %new, ptr %block
  ret i64 %new
borrowed:
  ret i64 1
}}

define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) noinline {{
  %whole = add i64 %size, 64
  %block = call ptr @calloc(i64 %whole, i64 1)
  %is_null = icmp eq ptr %block, null
  br i1 %is_null, label %done, label %fill
fill:
  %field = getelementptr %Block, ptr %block, i32 0, i32 3
  %data = getelementptr i8, ptr %block, i64 64
  store i64 1, ptr %block
  store ptr %data, ptr %field
  %next = call ptr @after(ptr @ring)
  call void @join(ptr @ring, ptr %block)
  call void @join(ptr %block, ptr %next)
  br label %done
done:
  ret ptr %block
}}

define ptr @NRT_MemInfo_alloc(i64 %size) {{
  %block = call ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 0)
  ret ptr %block
}}

define ptr @NRT_Allocate(i64 %size) {{
  %memory = call ptr @calloc(i64 %size, i64 1)
  ret ptr %memory
}}

define void @NRT_Free(ptr %memory) {{
  call void @free(ptr %memory)
  ret void
}}

define void @NRT_incref(ptr %block) {{
  call i64 @count(ptr %block, i64 1)
  ret void
}}

define void @NRT_decref(ptr %block) {{
  %left = call i64 @count(ptr %block, i64 -1)
  %is_dead = icmp eq i64 %left, 0
  br i1 %is_dead, label %dead, label %done
dead:
  call void @drop(ptr %block)
  br label %done
done:
  ret void
}}

define void @{RELEASE}() {{
  br label %loop
loop:
  %block = call ptr @after(ptr @ring)
  %is_empty = icmp eq ptr %block, @ring
  br i1 %is_empty, label %done, label %live
live:
  call void @drop(ptr %block)
  br label %loop
done:
  ret void
}}
"""

# Gives an array in C order its new strides, and refuses any other. `max` needs it, as well as `reshape`.
RESHAPE = """
define i32 @numba_attempt_nocopy_reshape(
  i64 %axes, ptr %shape, ptr %strides, i64 %new_axes, ptr %new_shape, ptr %new_strides, i64 %item, i32 %order
) {
start:
  br label %old
old:
  %left = phi i64 [%axes, %start], [%axis, %check]
  %expected = phi i64 [%item, %start], [%wider, %check]
  %is_checked = icmp eq i64 %left, 0
  br i1 %is_checked, label %new, label %check
check:
  %axis = sub i64 %left, 1
  %length_at = getelementptr i64, ptr %shape, i64 %axis
  %stride_at = getelementptr i64, ptr %strides, i64 %axis
  %length = load i64, ptr %length_at
  %stride = load i64, ptr %stride_at
  %wider = mul i64 %expected, %length
  %is_expected = icmp eq i64 %stride, %expected
  %is_unused = icmp ule i64 %length, 1
  %is_fine = or i1 %is_expected, %is_unused
  br i1 %is_fine, label %old, label %refuse
new:
  %new_left = phi i64 [%new_axes, %old], [%new_axis, %fill]
  %new_stride = phi i64 [%item, %old], [%new_wider, %fill]
  %is_filled = icmp eq i64 %new_left, 0
  br i1 %is_filled, label %done, label %fill
fill:
  %new_axis = sub i64 %new_left, 1
  %new_length_at = getelementptr i64, ptr %new_shape, i64 %new_axis
  %new_stride_at = getelementptr i64, ptr %new_strides, i64 %new_axis
  %new_length = load i64, ptr %new_length_at
  store i64 %new_stride, ptr %new_stride_at
  %new_wider = mul i64 %new_stride, %new_length
  br label %new
done:
  ret i32 1
refuse:
  ret i32 0
}
"""
